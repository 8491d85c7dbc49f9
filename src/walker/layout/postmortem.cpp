#include "walker/layout/postmortem.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <span>

#include "walker/failed_check.h"
#include "walker/layout/words.h"

namespace heapline::walker {
namespace {

constexpr std::string_view kPrefix = "v8dbg_";

// The names of a loaded file's dynamic symbols, each ended by a zero.
std::string_view symbolNamesOf(const link_map& file) {
  Address names = 0;
  size_t bytes = 0;
  for (const auto* entry = file.l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  // Some loaders have added the file's base to the address already.
  return {pointerTo(names < file.l_addr ? names + file.l_addr : names), bytes};
}

// Takes the text up to the next "__" off the front.
std::string_view takePart(std::string_view& name) {
  const std::string_view part = name.substr(0, name.find("__"));
  name.remove_prefix(std::min(name.size(), part.size() + 2));
  return part;
}

}  // namespace

const Postmortem& Postmortem::ofThisProcess() {
  static const auto* const constants = new Postmortem();
  return *constants;
}

// The symbols cannot simply be looked up: many end in a C++ type, which changes between versions.
Postmortem::Postmortem() {
  const void* any = dlsym(RTLD_DEFAULT, "v8dbg_SmiTag");
  Dl_info info{};
  void* file = nullptr;
  if (any != nullptr && dladdr1(any, &info, &file, RTLD_DL_LINKMAP) != 0)
    addSymbolsIn(symbolNamesOf(*static_cast<link_map*>(file)));
}

void Postmortem::addSymbolsIn(std::string_view names) {
  while (const void* found = memmem(names.data(), names.size(), kPrefix.data(), kPrefix.size())) {
    const auto* symbol = static_cast<const char*>(found);
    if (const void* value = dlsym(RTLD_DEFAULT, symbol))
      add(symbol + kPrefix.size(), *static_cast<const int*>(value));
    names.remove_prefix(symbol - names.data() + kPrefix.size());
  }
}

// type_JSArray__JS_ARRAY_TYPE, class_JSFunction__shared__SharedFunctionInfo, or prop_index_shift.
void Postmortem::add(std::string_view name, int value) {
  constexpr std::string_view kType = "type_";
  constexpr std::string_view kClass = "class_";
  if (name.starts_with(kType)) {
    classes_[value] = takePart(name).substr(kType.size());
    types_.emplace(name.substr(0, name.rfind("_TYPE")), value);
  } else if (name.starts_with(kClass)) {
    const std::string owner(takePart(name).substr(kClass.size()));
    numbers_.emplace(owner + "." + std::string(takePart(name)), value);
  } else {
    numbers_.emplace(name, value);
  }
}

size_t Postmortem::number(std::string_view name) const {
  const auto found = numbers_.find(name);
  if (found == numbers_.end())
    failCheck("this Node lacks V8's postmortem constant " + std::string(name));
  return static_cast<size_t>(found->second);
}

int Postmortem::type(std::string_view name) const {
  const auto found = types_.find(name);
  return found == types_.end() ? kNoType : found->second;
}

}  // namespace heapline::walker

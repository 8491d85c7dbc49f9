#include "walker/layout/postmortem.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "core/system/host.h"
#include "walker/failed_check.h"

namespace heapline::walker {
namespace {

constexpr std::string_view kPrefix = "v8dbg_";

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
  if (const void* any = dlsym(RTLD_DEFAULT, "v8dbg_SmiTag")) addSymbolsIn(symbolNamesAround(any));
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

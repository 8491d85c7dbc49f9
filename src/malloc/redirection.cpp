#include "malloc/redirection.h"

#include <dlfcn.h>

#include <algorithm>
#include <unordered_map>

#include "malloc/hooks.h"
#include "malloc/imports.h"

namespace heapline::native {
namespace {

// The function's address if this module really defines it, and otherwise null. Where a program that
// is not position-independent takes the address of malloc, dlsym() gives that program's stub for
// it. The stub jumps through a hooked slot, so a hook that called it would call itself.
void* definitionIn(const Module& module, const char* name) {
  const ModuleHandle handle = keepLoaded(module);
  void* address = handle ? dlsym(handle.get(), name) : nullptr;
  if (!module.contains(address)) return nullptr;
  forEachImport(module, [&](const Import& import) {
    if (import.isUndefined && import.name == name) address = nullptr;
  });
  return address;
}

void* firstDefinition(const std::vector<Module>& modules, const char* name) {
  const void* global = dlsym(RTLD_DEFAULT, name);
  for (const Module& module : modules) {
    if (!module.contains(global) && !modules[0].contains(global)) continue;
    if (void* address = definitionIn(module, name)) return address;
  }
  return nullptr;
}

// What stays the same for as long as the process lives.
struct Process {
  Process() {
    const std::vector<Module> modules = loadedModules();
    program = modules[0];
    for (const Hook& hook : hooks()) *hook.real = firstDefinition(modules, hook.name.data());
    const void* libcCode = firstDefinition(modules, "__libc_start_main");
    const void* unwinderCode = firstDefinition(modules, "_Unwind_Backtrace");
    for (const Module& module : modules) {
      if (module.contains(*hooks()[0].real)) allocator = module;
      // The unwinder calls malloc under a lock that a sample needs too.
      if (module.isHeapline() || module.isLoader() ||
          (module.contains(unwinderCode) && !module.name.empty()))
        leftAlone.push_back(module);
    }
    if (!allocator.contains(libcCode)) leftAlone.push_back(allocator);
    // The usual `new` calls malloc, where it is seen already. So `new` is hooked only if the module
    // that provides malloc has its own.
    for (const Hook& hook : hooks()) {
      if (hook.family == Hook::Family::kNew ? allocator.contains(*hook.real)
                                            : *hook.real != nullptr)
        hookByName[hook.name] = &hook;
    }
  }

  static const Process& instance() {
    static const auto* const process = new Process();
    return *process;
  }

  [[nodiscard]] const Hook* hookFor(const Import& import) const {
    const auto found = hookByName.find(import.name);
    return found == hookByName.end() ? nullptr : found->second;
  }

  Module program;
  Module allocator;
  std::vector<Module> leftAlone;
  std::unordered_map<std::string_view, const Hook*> hookByName;
};

}  // namespace

Redirection::Redirection(const void* v8Code) : v8Code_(v8Code) {
  const Module& allocator = Process::instance().allocator;
  if (allocator.contains(v8Code) || allocator.name.empty())
    unseenModules_.push_back(allocator.path());
}

Redirection::~Redirection() {
  for (const Module& module : loadedModules()) {
    const ModuleHandle handle = keepLoaded(module);
    if (!handle) continue;
    forEachImport(module, [&](const Import& import) {
      const Hook* hook = Process::instance().hookFor(import);
      if (hook != nullptr && import.target == hook->replacement)
        redirect(module, import, *hook->real);
    });
  }
}

void Redirection::apply(const std::vector<Module>& modules) {
  for (const Module& module : modules) {
    const auto isThis = [&](const Module& other) { return other.isSame(module); };
    if (std::ranges::any_of(Process::instance().leftAlone, isThis)) continue;
    if (const ModuleHandle handle = keepLoaded(module)) applyTo(module);
  }
}

void Redirection::applyTo(const Module& module) {
  const Process& process = Process::instance();
  std::vector<std::pair<Import, const Hook*>> wanted;
  bool hasOtherMalloc = false;
  bool returnsPages = false;
  forEachImport(module, [&](const Import& import) {
    returnsPages |= import.name == "madvise" || import.name == "sbrk";
    const Hook* hook = process.hookFor(import);
    if (hook == nullptr || import.target == hook->replacement) return;
    if (import.isUnbound || import.target == *hook->real)
      wanted.emplace_back(import, hook);
    else if (hook->family == Hook::Family::kMalloc && !process.program.contains(import.target))
      hasOtherMalloc = true;
  });
  for (const auto& [import, hook] : wanted) {
    // A module that was loaded with RTLD_DEEPBIND can be bound to another allocator. Its unbound
    // slots are left alone, or a block from one allocator could be freed by the other.
    if (import.isUnbound && hasOtherMalloc) continue;
    if (hook->family != (module.contains(v8Code_) ? Hook::Family::kMmap : Hook::Family::kV8))
      redirect(module, import, hook->replacement);
  }
  if (module.name.ends_with(".node") && (hasOtherMalloc || returnsPages) &&
      std::ranges::count(unseenModules_, module.path()) == 0)
    unseenModules_.push_back(module.path());
}

}  // namespace heapline::native

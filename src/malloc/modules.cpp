#include "malloc/modules.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <filesystem>

namespace heapline::native {

bool Module::hasSegments(std::span<const ElfW(Phdr)> others) const {
  return std::ranges::equal(std::as_bytes(std::span(segments)), std::as_bytes(others));
}

bool Module::isHeapline() const { return contains(reinterpret_cast<const void*>(&loadedModules)); }

bool Module::isLoader() const { return base == getauxval(AT_BASE) && !name.empty(); }

std::string Module::path() const {
  std::error_code ignored;
  return name.empty() ? std::filesystem::read_symlink("/proc/self/exe", ignored).string()
                      : std::filesystem::path(name).lexically_normal().string();
}

std::vector<Module> loadedModules() {
  std::vector<Module> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* list) {
        Module module{info->dlpi_name,
                      info->dlpi_addr,
                      {UINTPTR_MAX, 0},
                      {info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum}};
        for (const ElfW(Phdr) & segment : module.segments) {
          if (segment.p_type != PT_LOAD) continue;
          const Address start = module.base + segment.p_vaddr;
          module.range = {std::min(module.range.start, start),
                          std::max(module.range.end, start + segment.p_memsz)};
        }
        auto& earlier = *static_cast<std::vector<Module>*>(list);
        // musl has a name for the program and none for the kernel's module, unlike glibc.
        if (earlier.empty() || module.name.empty()) module.name = earlier.empty() ? "" : "vdso";
        earlier.push_back(std::move(module));
        return 0;
      },
      &modules);
  return modules;
}

uint64_t moduleChanges() {
  uint64_t changes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* count) {
        *static_cast<uint64_t*>(count) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &changes);
  return changes;
}

ModuleHandle keepLoaded(const Module& module) {
  ModuleHandle handle(
      dlopen(module.name.empty() ? nullptr : module.name.c_str(), RTLD_LAZY | RTLD_NOLOAD),
      dlclose);
  // It may have been unloaded since it was listed, and loaded again elsewhere or from a new file.
  const auto isAsListed = [&](const Module& now) { return now.isSame(module); };
  if (handle && std::ranges::none_of(loadedModules(), isAsListed)) handle.reset();
  return handle;
}

}  // namespace heapline::native

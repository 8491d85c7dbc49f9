// The program and the shared objects that are loaded into this process.
#pragma once

#include <link.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/system/address_range.h"

namespace heapline::native {

struct Module {
  std::string name;  // As the loader has it: empty for the program itself.
  Address base = 0;  // What was added to the addresses in its file.
  AddressRange range;
  std::vector<ElfW(Phdr)> segments;

  [[nodiscard]] bool contains(const void* address) const {
    return range.contains(reinterpret_cast<Address>(address));
  }
  [[nodiscard]] bool isSame(const Module& other) const {
    return base == other.base && name == other.name && hasSegments(other.segments);
  }
  // Compares the program headers, which are hardly ever the same in two builds of a module.
  [[nodiscard]] bool hasSegments(std::span<const ElfW(Phdr)> others) const;
  [[nodiscard]] bool isHeapline() const;
  [[nodiscard]] bool isLoader() const;
  [[nodiscard]] std::string path() const;
};

// In the order in which the loader searches them.
std::vector<Module> loadedModules();

// It changes whenever a module is loaded or unloaded.
uint64_t moduleChanges();

using ModuleHandle = std::unique_ptr<void, int (*)(void*)>;

// Waits until another thread has finished loading the module, and keeps it from being unloaded.
// Null if it is gone.
ModuleHandle keepLoaded(const Module& module);

}  // namespace heapline::native

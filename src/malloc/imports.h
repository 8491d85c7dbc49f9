// The slots through which a module reaches the functions of other modules. To write another
// address into one redirects that module's calls, with no change to any code.
#pragma once

#include <functional>
#include <string_view>

#include "malloc/modules.h"

namespace heapline::native {

struct Import {
  std::string_view name;
  void** slot = nullptr;
  void* target = nullptr;    // What the slot had when it was read.
  bool isUnbound = false;    // The loader has yet to fill it in, at the first call.
  bool isUndefined = false;  // The module has no such function of its own.
};

// Both need a module that is kept loaded.
void forEachImport(const Module& module, const std::function<void(const Import&)>& visit);
// Does nothing if the slot has changed since it was read, or cannot be written.
void redirect(const Module& module, const Import& import, void* target);

}  // namespace heapline::native

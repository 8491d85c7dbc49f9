// What keeps a selection alive, and what letting go of it would free. Each is O(edges).
#pragma once

#include "core/analysis/holders/holder_name.h"
#include "core/analysis/inspect/selection.h"

namespace heapline {

// The references from all the objects in one place, by one field or as entries.
struct Keeper {
  Node owner;  // One of those objects.
  Link link;
  Node example;  // One of the selected objects that it refers to.
  bool isOneOfMany = false;
  uint64_t count = 0;  // How many of the selected objects they refer to.
};

// Most first. It leaves out an object's references to itself from within, and V8's caches.
std::vector<Keeper> findKeepers(const HeapPaths& paths, const Selection& selection);

HolderName nameKeeper(const HeapPaths& paths, const Keeper& keeper);
std::vector<Step> pathOfKeeper(const HeapPaths& paths, const Keeper& keeper);

// For each selection: by taking away the references through which it was selected, or all
// references to an object that was selected by its class or its id.
std::vector<uint64_t> bytesFreedWithout(const HeapPaths& paths,
                                        std::span<const Selection* const> selections);

}  // namespace heapline

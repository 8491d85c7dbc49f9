// Where in the program's data each object sits: its path with indexes and generated keys left out,
// and repeats folded. All of `sessions.get(…).cart.items[*]` is one place, and a place has the same
// key in another process, which is what lets two heaps be compared without ids. O(nodes).
#pragma once

#include <vector>

#include "core/analysis/paths/paths.h"

namespace heapline {

using PlaceId = uint32_t;

struct Place {
  uint64_t key = 0;
  uint64_t step = 0;  // The last link, and the kind of object that it leads to.
  PlaceId parent = kNone;
  Node first = kRoot;
  bool isEntry = false;
  bool isInCode = false;  // Its last link is a variable or a property.
  bool isChain = false;   // Some of its objects hang from others of them.
  uint64_t count = 0;     // Storage is not counted: it has its owner's place.
  uint64_t bytes = 0;
};

struct Places {
  // How variables of one name in different scopes are told apart, which limits where the keys can
  // be compared. kPortable does not tell them apart. kOfThisProcess does so for the short names of
  // minified code, by an id that holds only within one process. kOfThisBuild does so for all names,
  // such as the `cache` of two modules, by the source position of the function that leads to the
  // scope.
  enum class Keys : uint8_t { kPortable, kOfThisProcess, kOfThisBuild };
  Places(const HeapPaths& paths, const Progress& progress, Keys keys = Keys::kPortable);

  // The key of one Slot (holders.h), which all the objects in the owner's place have in common.
  [[nodiscard]] uint64_t keyOfSlot(Node owner, uint64_t field) const {
    return mixHashes(all[ofNode[owner]].key, field);
  }

  std::vector<Place> all;  // The root's first, and each after its parent.
  Column<PlaceId> ofNode;
};

}  // namespace heapline

// Divides a heap into piles. A pile starts at a place (places.h) that has just one object and is no
// container's entry: a variable, or a field of a single object. It also has all the places below
// that are entries or have several objects. So `cache` with all its entries is one pile.
#pragma once

#include <unordered_set>
#include <vector>

#include "core/analysis/holders/holders.h"
#include "core/analysis/paths/places.h"

namespace heapline {

struct Pile {
  uint64_t key;  // Its place's.
  Node top;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

struct Piles {
  // A place whose key is in `keysWithSeveral` starts no pile, even if this heap has just one object
  // there. That lets two heaps be divided alike. Piles that only V8's internals hold are left out.
  Piles(const HeapPaths& paths, const Places& places,
        const std::unordered_set<uint64_t>& keysWithSeveral = {});

  std::vector<Pile> all;
  std::vector<uint32_t> ofPlace;  // Positions in `all`, or kNone.
  Weights weights;
};

// A heap with its places and piles. O(nodes).
struct PiledHeap {
  PiledHeap(const HeapPaths& ownPaths, const Progress& progress)
      : paths(ownPaths), places(paths, progress), piles(paths, places) {}

  [[nodiscard]] uint32_t pileOf(Node node) const { return piles.ofPlace[places.ofNode[node]]; }
  [[nodiscard]] Holder holderOf(uint32_t pile) const;

  const HeapPaths paths;
  const Places places;
  const Piles piles;
};

}  // namespace heapline

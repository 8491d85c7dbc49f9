// The few holders that have most of a heap.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/holders/piles.h"

namespace heapline {

struct Suspect {
  Holder holder;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// Largest first.
std::vector<Suspect> findSuspects(const PiledHeap& heap, size_t limit);

// Of a Map, a Set or an array. A snapshot does not show those that are only small integers.
std::optional<uint64_t> countEntries(const HeapGraph& graph, Node holder);

}  // namespace heapline

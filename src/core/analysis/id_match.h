// Pairs the objects of two heaps by id, and tells whether their ids mean the same at all.
#pragma once

#include "core/analysis/heap.h"

namespace heapline {

struct IdMatch {
  // O(nodes). An id whose object has changed its kind is no match: V8 gives a dead object's id to
  // the next one at its address if no capture came between.
  IdMatch(const Heap& before, const Heap& after);

  Column<Node> inAfter;   // By node of `before`. kNone if it died.
  Column<Node> inBefore;  // By node of `after`. kNone if it was born since.
};

// heapline's own files name their id epoch. For others, the heaps themselves are the evidence.
bool shareIds(const Heap& before, const Heap& after, const IdMatch& match);

}  // namespace heapline

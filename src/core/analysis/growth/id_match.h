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

// What shareIds() needs of a heap, so that the two heaps need not be open at once.
struct IdSummary {
  explicit IdSummary(const Heap& heap);

  // An object that should look the same under the same id in the other heap. Strings tell most,
  // since their texts differ from one to the next.
  struct Witness {
    ObjectId id;
    uint32_t mark;  // A hash of a flat string's text. Other strings and closures have a constant.
  };
  std::optional<CaptureNotes> notes;
  ObjectId last = 0;
  uint64_t count = 0;
  std::vector<Witness> witnesses;  // By id.
};

// heapline's own files name their id epoch. For others, the heaps themselves are the evidence.
bool shareIds(const IdSummary& before, const IdSummary& after);

}  // namespace heapline

// Finds what is alive, as a full collection would, and changes nothing on V8's heap. On the way it
// lets go of Buffers' contents (spare_pages.h).
#pragma once

#include <vector>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

struct Marking {
  // By instance type: a few of the live objects whose size had to be calculated.
  std::vector<std::vector<Word>> sizeExamples = std::vector<std::vector<Word>>(ObjectTypes::kCount);
  size_t arraySlots = 0;  // No array or table refers to an object from a later slot.
};

// O(objects + references), in memory that does not depend on the heap's shape.
Marking markLiveObjects(LiveHeap& heap);

}  // namespace heapline::walker

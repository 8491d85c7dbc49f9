// Lets go of the memory that the walker will not read again.
//
// The kernel copies a page when the running program writes to it while the child still has it too.
// Most writes go to the young generation, which is mostly dead, and to the contents of Buffers.
#pragma once

#include "walker/live_heap.h"

namespace heapline::walker {

// After the objects have been numbered.
void releaseSparePages(const LiveHeap& heap);

}  // namespace heapline::walker

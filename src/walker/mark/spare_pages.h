// Lets go of the memory that the walker will not read again.
//
// The kernel copies a page when the running program writes to it while the child still has it too.
// Most writes go to the young generation, which is mostly dead, and to the contents of Buffers.
#pragma once

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// After the objects have been numbered.
void releaseSparePages(const LiveHeap& heap);

// For the ArrayBuffers that are marked so far. Call it before any root that may be stale is
// followed: a dead ArrayBuffer, or a word that only looks like one, can point at memory in use.
void releaseBufferContents(const LiveHeap& heap);

}  // namespace heapline::walker

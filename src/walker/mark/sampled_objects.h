// Ties the samples of V8's sampler to their objects, for which V8 has no call.
#pragma once

#include <unordered_map>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// Those that are alive, by their samples' ordinals.
std::unordered_map<uint64_t, Word> findSampled(const LiveHeap& heap);

}  // namespace heapline::walker

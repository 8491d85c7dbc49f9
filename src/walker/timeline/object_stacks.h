// The stacks at which a timeline's objects were allocated.
#pragma once

#include <functional>

#include "core/graph/allocation_profile.h"
#include "walker/graph/graph_view.h"

namespace heapline::walker {

struct ObjectStacks {
  Traces traces;  // Without `callOfNode`.
  // A position in its calls, or kNone. It has to be asked in the order of addresses.
  std::function<uint32_t(Word object)> callOf;
};

// Those of all objects, as V8's HeapProfiler has recorded them.
ObjectStacks readRecordedStacks(const LiveHeap& heap, Address profiler);

// Those of the sampled objects. A call's count and bytes are estimates of what is alive.
ObjectStacks findSampledStacks(const LiveHeap& heap, const AllocationProfile& profile);

}  // namespace heapline::walker

// What the walker is told in order to write a running tracker's timeline.
#pragma once

#include <functional>
#include <optional>

#include "core/analysis/allocations/timeline.h"
#include "core/graph/allocation_profile.h"
#include "walker/layout/words.h"

namespace heapline::walker {

struct TimelineOrder {
  // The last is the moment of the walk, and has no id yet: V8 has not seen what was born since the
  // one before. That spares the program a collection.
  std::vector<Tick> ticks;
  ObjectId (*askForId)(Word object) = nullptr;  // 0 for an object that V8 has not seen.
  Address profiler = 0;                         // V8's HeapProfiler, if it records every stack.
  std::optional<AllocationProfile> samples;     // Or these.
  std::function<void(const HeapSummary&)> onWritten;  // Optional.
};

}  // namespace heapline::walker

// A sampling profile: a tree of calls, and the sampled objects that were charged to each.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/frame.h"

namespace heapline {

// How many objects of that size one sample stands for, with one sample in `interval` bytes.
inline double objectsPerSample(uint64_t bytes, double interval) {
  return -1 / std::expm1(-static_cast<double>(bytes) / interval);
}

struct GcCost {
  uint64_t count = 0;
  double pauseMs = 0;
  double longestMs = 0;
};

struct GcTotals {
  GcCost minor;
  GcCost major;
};

// One bar of a sampled timeline. Its samples are those after the bar before, up to `lastOrdinal`.
struct SampledInterval {
  double endMs = 0;
  uint64_t lastOrdinal = 0;
  uint64_t allocatedBytes = 0;
  uint64_t externalAllocatedBytes = 0;
  std::optional<std::string> label;
};

// What heapline knows about a profile and V8's format has no place for.
struct SamplingNotes {
  uint64_t interval = 0;
  bool includesMinor = false;  // Objects that a minor collection freed still count.
  bool includesMajor = false;
  double durationMs = 0;
  GcTotals gc;
  bool isSourceMapped = false;  // Its stacks are in the original source already.
  std::vector<SampledInterval> intervals = {};
};

struct AllocationProfile {
  struct Call {
    Frame frame;
    int64_t scriptId = 0;
    uint32_t id = 0;
    int32_t parent = -1;  // A position in `calls`.
    uint64_t selfBytes = 0;
  };
  struct Sample {
    uint32_t callId = 0;
    uint64_t objectBytes = 0;  // The sampled object's own size. Files do not keep it.
    uint64_t bytes = 0;        // Scaled up to stand for the objects that were not sampled.
    uint64_t ordinal = 0;
  };

  std::vector<Call> calls;  // Depth first, the root at 0.
  std::vector<Sample> samples;
  bool hasNotes = false;
  SamplingNotes notes;
};

}  // namespace heapline

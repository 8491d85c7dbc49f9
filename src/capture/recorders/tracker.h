// An allocation timeline being recorded. It ends an interval on a timer and at each mark, and adds
// what V8's own timeline lacks: the bytes that were allocated and have died, and those of Buffers.
#pragma once

#include <uv.h>
#include <v8.h>

#include <optional>
#include <string>
#include <vector>

#include "capture/isolate/loop_timer.h"
#include "capture/isolate/v8_flags.h"
#include "capture/recorders/gc_meter.h"
#include "capture/recorders/object_tracking.h"
#include "core/analysis/allocations/timeline.h"
#include "walker/timeline/timeline_order.h"

namespace heapline {

struct IsolateState;

class Tracker {
 public:
  enum class Stacks : uint8_t { kNone, kSampled, kAll };
  struct Options {
    Stacks stacks = Stacks::kAll;
    bool inlining = false;
    double intervalMs = 0;
    uint64_t samplingInterval = 0;  // These two are for Stacks::kSampled.
    std::string ownFolder = {};
  };

  Tracker(IsolateState& state, Options options);
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker();

  // These throw INTERRUPTED if a debugger has ended the recording.
  void endInterval(std::optional<std::string> label);
  std::vector<Interval> timeline();
  // Ends the interval, and returns the notes for a snapshot that follows at once. The recording
  // goes on, so a failed write loses nothing.
  CaptureNotes endForWriting();
  // The same for the walker, which needs no tick. There are none from now until resume(), since a
  // collection would have the kernel copy the heap for the forked child.
  CaptureNotes pauseForWalk(walker::TimelineOrder& order);
  void resume() { scheduleAfter(0); }

  [[nodiscard]] bool hasSampledStacks() const { return sampler_.has_value(); }
  void addStacks() { tracking_.addStacks(); }
  [[nodiscard]] bool isLost() { return tracking_.isLost(); }

 private:
  void carryAllocated();
  void countBuffers();
  void scheduleAfter(double costMs);

  IsolateState& state_;
  v8::Isolate* isolate_;
  Options options_;
  FlagsOff flags_;
  ObjectTracking tracking_;
  GcMeter meter_;
  LoopTimer timer_;
  std::optional<uint32_t> sampler_;  // Its ticket.
  double restUntilMs_ = 0;
  std::vector<IntervalNote> notes_;
  std::vector<uint64_t> externalLiveBytes_;
  uint64_t externalBytesAtTick_ = 0;
  bool buffersChanged_ = false;
  Memory carried_;  // Allocated in the current interval, but already taken from the meter.
};

}  // namespace heapline

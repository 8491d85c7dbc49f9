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

namespace heapline {

class Tracker {
 public:
  struct Options {
    bool stacks = true;
    bool inlining = false;
    double intervalMs = 0;
  };

  Tracker(v8::Isolate* isolate, uv_loop_t* loop, ObjectIds& ids, Options options);

  // These throw INTERRUPTED if a debugger has ended the recording.
  void endInterval(std::optional<std::string> label);
  std::vector<Interval> timeline();
  // Ends the interval, and returns the notes for a snapshot that follows at once. The recording
  // goes on, so a failed write loses nothing.
  CaptureNotes endForWriting();

  void addStacks() { tracking_.addStacks(); }
  [[nodiscard]] bool isLost() { return tracking_.isLost(); }

 private:
  void countBuffers();
  void scheduleAfter(double costMs);

  v8::Isolate* isolate_;
  Options options_;
  FlagsOff flags_;
  ObjectTracking tracking_;
  GcMeter meter_;
  LoopTimer timer_;
  double restUntilMs_ = 0;
  std::vector<IntervalNote> notes_;
  std::vector<uint64_t> externalLiveBytes_;
  uint64_t externalBytesAtTick_ = 0;
  bool buffersChanged_ = false;
  Memory carried_;  // Allocated in the current interval, but already taken from the meter.
};

}  // namespace heapline

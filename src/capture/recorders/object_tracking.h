// V8's object tracking, on for as long as this object exists: the base of a timeline and of a hunt.
#pragma once

#include <v8.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "capture/isolate/v8_flags.h"
#include "capture/recorders/object_ids.h"
#include "core/graph/heap_graph.h"

namespace heapline {

class ObjectTracking {
 public:
  ObjectTracking(v8::Isolate* isolate, ObjectIds& ids, bool stacks);
  ObjectTracking(const ObjectTracking&) = delete;
  ObjectTracking& operator=(const ObjectTracking&) = delete;
  ~ObjectTracking();

  // Records stacks from now on.
  void addStacks();
  [[nodiscard]] bool hasStacks() const { return noCompaction_.has_value(); }

  // Runs a full collection, walks the heap, and gives every new object an id.
  // Throws INTERRUPTED if a debugger has ended the tracking.
  void tick();

  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }
  // On the clock of the ticks.
  [[nodiscard]] double elapsedMs() const;
  // Of the objects that got their ids in that tick, as of the latest one.
  [[nodiscard]] uint64_t liveBytes(size_t tick) const { return survivors_[tick].bytes; }

  [[nodiscard]] bool isLost();
  void throwIfLost();

 private:
  class StatsStream;
  struct Survivors {
    uint32_t count = 0;
    uint32_t bytes = 0;
  };

  v8::Isolate* isolate_;
  ObjectIds& ids_;
  // V8 files stacks by address, and stops following an object once it has an id. Compacting the old
  // generation would then take the stacks off most survivors, or give them another object's.
  std::optional<FlagsOff> noCompaction_;
  // This is destroyed after the destructor's body has stopped the tracking. That order matters:
  // clearing the ids before tracking has stopped crashes V8.
  ObjectIds::Lease lease_;
  std::string epoch_;
  bool lost_ = false;
  int64_t firstTickUs_ = 0;
  double tickedAtMs_ = 0;
  std::vector<Tick> ticks_;
  std::vector<Survivors> survivors_;
};

}  // namespace heapline

#include "capture/recorders/object_tracking.h"

#include <v8-profiler.h>

#include <span>

#include "capture/recorders/memory.h"
#include "core/base/error.h"

namespace heapline {

// V8 reports only the intervals whose survivors have changed.
class ObjectTracking::StatsStream final : public v8::OutputStream {
 public:
  explicit StatsStream(ObjectTracking& tracking) : tracking_(tracking) {}
  void EndOfStream() override {}
  WriteResult WriteAsciiChunk(char* /*data*/, int /*size*/) override { return kAbort; }

  WriteResult WriteHeapStatsChunk(v8::HeapStatsUpdate* data, int count) override {
    auto& survivors = tracking_.survivors_;
    for (const v8::HeapStatsUpdate& update : std::span(data, static_cast<size_t>(count))) {
      // An interval that we did not make, or an old one that gained objects: a debugger has
      // recorded a timeline of its own, and V8 has one list of intervals.
      const bool isOld = update.index + 1 < survivors.size();
      if (update.index >= survivors.size() ||
          (isOld && update.count > survivors[update.index].count)) {
        tracking_.lost_ = true;
      } else {
        survivors[update.index] = {update.count, update.size};
      }
    }
    return kContinue;
  }

 private:
  ObjectTracking& tracking_;
};

ObjectTracking::ObjectTracking(v8::Isolate* isolate, ObjectIds& ids, bool stacks)
    : isolate_(isolate), ids_(ids), lease_(ids), epoch_(ids.epoch()) {
  const OwnCollections own;
  // Drops the intervals and stacks of --track-heap-objects, which would pass for ours.
  isolate_->GetHeapProfiler()->StopTrackingHeapObjects();
  if (stacks) {
    addStacks();
  } else {
    isolate_->GetHeapProfiler()->StartTrackingHeapObjects(false);
  }
  ids_.noteAssigned();
}

void ObjectTracking::addStacks() {
  if (noCompaction_) return;
  const OwnCollections own;
  noCompaction_.emplace(std::vector<std::string>{"compact"});
  isolate_->GetHeapProfiler()->StartTrackingHeapObjects(true);
}

ObjectTracking::~ObjectTracking() {
  isolate_->GetHeapProfiler()->StopTrackingHeapObjects();
  ids_.noteTracing(false);
}

bool ObjectTracking::isLost() {
  lost_ = lost_ || ids_.epoch() != epoch_;
  return lost_;
}

void ObjectTracking::throwIfLost() {
  if (!isLost()) return;
  throw Error("INTERRUPTED",
              "V8 discarded the recording, which it does when any debugger or inspector session "
              "disconnects or records a timeline. Start again, and keep such sessions connected or "
              "away meanwhile.");
}

void ObjectTracking::tick() {
  throwIfLost();
  const OwnCollections own;
  const v8::HandleScope scope(isolate_);
  survivors_.emplace_back();
  StatsStream stream(*this);
  int64_t us = 0;
  const ObjectId lastId = isolate_->GetHeapProfiler()->GetHeapStats(&stream, &us);
  if (ticks_.empty()) firstTickUs_ = us;
  ticks_.push_back({static_cast<double>(us - firstTickUs_) / 1000, lastId});
  tickedAtMs_ = nowMs();
  throwIfLost();
}

double ObjectTracking::elapsedMs() const { return ticks_.back().ms + nowMs() - tickedAtMs_; }

}  // namespace heapline

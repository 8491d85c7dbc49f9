#include "capture/recorders/gc_meter.h"

#include <algorithm>
#include <utility>

#include "capture/isolate/v8_compat.h"

namespace heapline {

GcMeter::GcMeter(v8::Isolate* isolate) : isolate_(isolate), last_(readMemory(isolate)) {
  isolate_->AddGCPrologueCallback(onStart, this, compat::kCollections);
  isolate_->AddGCEpilogueCallback(onEnd, this, compat::kCollections);
}

GcMeter::~GcMeter() {
  isolate_->RemoveGCPrologueCallback(onStart, this);
  isolate_->RemoveGCEpilogueCallback(onEnd, this);
}

void GcMeter::addGrowth() {
  const Memory now = readMemory(isolate_);
  allocated_.heapBytes += now.heapBytes - std::min(now.heapBytes, last_.heapBytes);
  allocated_.externalBytes += now.externalBytes - std::min(now.externalBytes, last_.externalBytes);
  last_ = now;
}

Memory GcMeter::takeAllocated() {
  addGrowth();
  return std::exchange(allocated_, {});
}

void GcMeter::onStart(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  auto& meter = *static_cast<GcMeter*>(self);
  meter.addGrowth();
  meter.startedMs_ = nowMs();
}

void GcMeter::onEnd(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags, void* self) {
  auto& meter = *static_cast<GcMeter*>(self);
  if (!OwnCollections::active()) {
    GcCost& cost = type == v8::kGCTypeMarkSweepCompact ? meter.totals_.major : meter.totals_.minor;
    const double pauseMs = nowMs() - meter.startedMs_;
    cost.count++;
    cost.pauseMs += pauseMs;
    cost.longestMs = std::max(cost.longestMs, pauseMs);
  }
  meter.last_ = readMemory(isolate);
}

}  // namespace heapline

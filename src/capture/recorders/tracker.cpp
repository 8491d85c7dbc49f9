#include "capture/recorders/tracker.h"

#include <v8-profiler.h>

#include <algorithm>

#include "capture/isolate/isolate_state.h"
#include "capture/isolate/v8_compat.h"

namespace heapline {
namespace {

// Ticks may take at most a quarter of the time. A rest of three times a tick's cost would give
// exactly that, so this leaves a margin.
constexpr double kRestPerCost = 3.5;
constexpr int kRecordedFrames = 64;  // As many as V8 keeps when it records every stack.

std::vector<std::string> flagsFor(const Tracker::Options& options) {
  auto flags = options.inlining ? std::vector<std::string>() : compat::inliningFlags();
  // V8 normally frees Buffers on another thread. They would then leave its count of external bytes
  // at any moment, and hide as many newly allocated bytes from the GcMeter.
  flags.emplace_back("concurrent-array-buffer-sweeping");
  return flags;
}

// Charges the contents of each live ArrayBuffer to the interval in which it was born.
class BufferCounter final : public v8::QueryObjectPredicate {
 public:
  BufferCounter(v8::HeapProfiler& profiler, const std::vector<Tick>& ticks,
                std::vector<uint64_t>& bytes)
      : profiler_(profiler), ticks_(ticks), bytes_(bytes) {}

  bool Filter(v8::Local<v8::Object> object) override {
    size_t length = 0;
    if (object->IsArrayBuffer()) length = object.As<v8::ArrayBuffer>()->ByteLength();
    if (object->IsSharedArrayBuffer()) length = object.As<v8::SharedArrayBuffer>()->ByteLength();
    if (length == 0) return false;
    if (const auto interval = intervalOf(ticks_, profiler_.GetObjectId(object)))
      bytes_[*interval] += length;
    return false;
  }

 private:
  v8::HeapProfiler& profiler_;
  const std::vector<Tick>& ticks_;
  std::vector<uint64_t>& bytes_;
};

}  // namespace

Tracker::Tracker(IsolateState& state, Options options)
    : state_(state),
      isolate_(state.isolate),
      options_(std::move(options)),
      flags_(flagsFor(options_)),
      tracking_(isolate_, state.ids, options_.stacks == Stacks::kAll),
      meter_(isolate_),
      timer_(state.loop, LoopTimer::Hold::kLetsProcessExit, [this] {
        try {
          endInterval(std::nullopt);
        } catch (const std::exception&) {
          // The timer stays off, and the next call from JavaScript reports the loss.
        }
      }) {
  const double startedMs = nowMs();
  tracking_.tick();
  meter_.takeAllocated();
  externalBytesAtTick_ = readMemory(isolate_).externalBytes;
  scheduleAfter(nowMs() - startedMs);
  if (options_.stacks != Stacks::kSampled) return;
  sampler_ = state.startSampler({.interval = options_.samplingInterval,
                                 .stackDepth = kRecordedFrames,
                                 .ownFolder = options_.ownFolder,
                                 .collectsToRead = false});
}

Tracker::~Tracker() {
  if (sampler_) state_.sampler.stop(*sampler_);
}

void Tracker::scheduleAfter(double costMs) {
  restUntilMs_ = nowMs() + costMs * kRestPerCost;
  timer_.start(std::max(options_.intervalMs, costMs * kRestPerCost));
}

void Tracker::endInterval(std::optional<std::string> label) {
  const double startedMs = nowMs();
  tracking_.tick();
  carryAllocated();
  const Memory allocated = std::exchange(carried_, {});
  // The meter reads the heap's size, which a sweep in the background lowers, so it can count too
  // little. What has survived the tick was surely allocated.
  const uint64_t heapBytes =
      std::max<uint64_t>(allocated.heapBytes, tracking_.liveBytes(notes_.size() + 1));
  notes_.push_back({heapBytes, allocated.externalBytes, std::move(label)});
  externalLiveBytes_.push_back(0);
  const uint64_t externalBytes = readMemory(isolate_).externalBytes;
  buffersChanged_ |=
      notes_.back().externalAllocatedBytes > 0 || externalBytes != externalBytesAtTick_;
  externalBytesAtTick_ = externalBytes;
  scheduleAfter(nowMs() - startedMs);
}

void Tracker::carryAllocated() {
  const Memory more = meter_.takeAllocated();
  carried_ = {carried_.heapBytes + more.heapBytes, carried_.externalBytes + more.externalBytes};
}

// A tick does not tell which intervals' Buffers have died. That takes this walk, which costs
// several ticks. So it runs only when someone asks for the bars, and only if Buffers have come or
// gone.
void Tracker::countBuffers() {
  const double startedMs = nowMs();
  carryAllocated();
  {
    const OwnCollections own;
    const v8::HandleScope scope(isolate_);
    std::fill(externalLiveBytes_.begin(), externalLiveBytes_.end(), 0);
    BufferCounter counter(*isolate_->GetHeapProfiler(), tracking_.ticks(), externalLiveBytes_);
    compat::Objects none;
    compat::queryObjects(isolate_->GetHeapProfiler(), isolate_->GetCurrentContext(), &counter,
                         &none);
  }
  meter_.takeAllocated();  // What the walk itself allocated.
  buffersChanged_ = false;
  const double restOwedMs = std::max(0.0, restUntilMs_ - startedMs);
  scheduleAfter(nowMs() - startedMs + restOwedMs / kRestPerCost);
}

std::vector<Interval> Tracker::timeline() {
  tracking_.throwIfLost();
  if (buffersChanged_) countBuffers();
  std::vector<Interval> intervals;
  for (size_t at = 0; at < notes_.size(); at++) {
    intervals.push_back(makeInterval(tracking_.ticks(), at, notes_[at], tracking_.liveBytes(at + 1),
                                     externalLiveBytes_[at]));
  }
  return intervals;
}

CaptureNotes Tracker::endForWriting() {
  endInterval(std::nullopt);
  return {true, {}, notes_};
}

CaptureNotes Tracker::pauseForWalk(walker::TimelineOrder& order) {
  tracking_.throwIfLost();
  timer_.stop();
  carryAllocated();
  CaptureNotes notes{true, {}, notes_};
  notes.intervals.push_back({carried_.heapBytes, carried_.externalBytes, std::nullopt});
  order.ticks = tracking_.ticks();
  order.ticks.push_back({tracking_.elapsedMs(), 0});
  if (tracking_.hasStacks())
    order.profiler = reinterpret_cast<Address>(isolate_->GetHeapProfiler());
  if (sampler_) {
    order.samples = state_.sampler.get(*sampler_).read();
    notes.samplingInterval = options_.samplingInterval;
  }
  return notes;
}

}  // namespace heapline

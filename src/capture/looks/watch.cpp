#include "capture/looks/watch.h"

#include <algorithm>
#include <utility>

#include "capture/isolate/v8_compat.h"
#include "core/base/error.h"

namespace heapline {

Watch::Watch(v8::Isolate* isolate, Sampler::Options options)
    : isolate_(isolate), options_(std::move(options)), meter_(isolate) {
  // The watch turns inlining off itself, rather than through its Sampler, so that it stays off
  // while the watch has given way to another sampler.
  if (!options_.inlining) noInlining_.emplace(compat::inliningFlags());
  options_.collectsToRead = false;
  isolate_->AddGCPrologueCallback(
      onStart, this,
      static_cast<v8::GCType>(v8::kGCTypeIncrementalMarking | v8::kGCTypeMarkSweepCompact));
  isolate_->AddGCEpilogueCallback(onEnd, this, v8::kGCTypeMarkSweepCompact);
}

Watch::~Watch() {
  isolate_->RemoveGCPrologueCallback(onStart, this);
  isolate_->RemoveGCEpilogueCallback(onEnd, this);
}

void Watch::onStart(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  auto& since = static_cast<Watch*>(self)->markingSinceMs_;
  if (!since) since = nowMs();
}

void Watch::onEnd(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  auto& watch = *static_cast<Watch*>(self);
  watch.provenUntilMs_ = std::exchange(watch.markingSinceMs_, {}).value_or(watch.provenUntilMs_);
}

void Watch::resume() { sampler_.emplace(isolate_, options_); }

void Watch::giveWay() {
  if (!sampler_) return;
  sampler_.reset();
  hasRestarted_ = true;
  lastOrdinal_ = 0;
  reported_.clear();
}

void Watch::sortSamples(Reading& reading) {
  auto& samples = reading.survivors.samples;  // By ordinal.
  std::unordered_set<uint64_t> reported;
  const uint64_t seenUntil = lastOrdinal_;
  if (!samples.empty()) lastOrdinal_ = std::max(lastOrdinal_, samples.back().ordinal);
  std::erase_if(samples, [&](const AllocationProfile::Sample& sample) {
    if (sample.ordinal > seenUntil) return true;
    reported.insert(sample.ordinal);
    return reported_.erase(sample.ordinal) > 0;
  });
  reading.dead.assign(reported_.begin(), reported_.end());
  reported_ = std::move(reported);
}

Watch::Reading Watch::read(bool mayResume) {
  Reading reading;
  try {
    if (!sampler_ && mayResume) resume();
    if (sampler_) reading.survivors = sampler_->read();
  } catch (const Error&) {
    giveWay();  // A debugger or an agent has taken V8's sampler. The next reading tries again.
  }
  sortSamples(reading);
  reading.isSampling = sampler_.has_value();
  reading.hasRestarted = std::exchange(hasRestarted_, false);
  reading.allocated = meter_.takeAllocated();
  reading.provenUntilMs = provenUntilMs_;
  return reading;
}

}  // namespace heapline

#include "capture/looks/observed_thread.h"

#include <algorithm>

#include "capture/isolate/isolate_state.h"

namespace heapline {
namespace {

// A sample takes some 20 µs, so this many take about 2% of the thread's time.
constexpr double kSamplesPerMs = 1;
// Traffic can rise after the interval is chosen. At this interval, even a loop that does nothing
// but allocate loses only a quarter of its speed.
constexpr uint64_t kMinInterval = 32'768;
constexpr uint64_t kMaxInterval = 524'288;
// The interval is chosen so that the heap has at most this many samples. A census can show twice as
// many, which leaves room for growth.
constexpr uint64_t kMostLiveSamples = 10'000;
constexpr int kStackDepth = 32;

}  // namespace

ObservedThread::ObservedThread(IsolateState& state, std::string ownFolder, uint64_t interval)
    : state_(state), ownFolder_(std::move(ownFolder)), interval_(interval), meter_(state.isolate) {}

void ObservedThread::stopSampler() {
  if (ticket_) state_.sampler.stop(*ticket_);
}

ThreadReading ObservedThread::read() {
  v8::HeapStatistics heap;
  state_.isolate->GetHeapStatistics(&heap);
  const Memory allocated = meter_.takeAllocated();
  allocatedBytes_ += allocated.heapBytes + allocated.externalBytes;
  return {heap.used_heap_size(), heap.total_physical_size(), heap.external_memory(),
          allocatedBytes_, meter_.totals().major.count};
}

std::function<NativeProfile()> ObservedThread::beginNativeReading() {
  try {
    if (!nativeSampler_) nativeSampler_.emplace(NativeSamplingTerms(), ownFolder_);
    return nativeSampler_->beginReading();
  } catch (const std::exception&) {
    return nullptr;
  }
}

void ObservedThread::askForCollection() {
  state_.isolate->MemoryPressureNotification(v8::MemoryPressureLevel::kModerate);
}

Sampler* ObservedThread::sampler() {
  try {
    if (interval_ == 0) {
      const ThreadReading now = read();
      const auto affordable = static_cast<uint64_t>(static_cast<double>(now.allocatedBytes) /
                                                    (nowMs() - startedMs_) / kSamplesPerMs);
      interval_ = std::clamp(std::max(affordable, now.heapBytes / kMostLiveSamples), kMinInterval,
                             kMaxInterval);
    }
    if (!ticket_)
      ticket_ =
          state_.startSampler({interval_, kStackDepth, false, false, true, ownFolder_, false});
    return &state_.sampler.get(*ticket_);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace heapline

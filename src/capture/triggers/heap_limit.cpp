#include "capture/triggers/heap_limit.h"

#include <utility>

#include "walker/handover.h"

namespace heapline {
namespace {

constexpr size_t kMaxListBytes = 4096;
// What one collection can move from the young generation over the limit.
constexpr size_t kPromotionBytes = size_t{64} << 20U;

size_t keepLimit(void* /*data*/, size_t limit, size_t /*initialLimit*/) { return limit; }

}  // namespace

HeapLimitWatch::HeapLimitWatch(v8::Isolate* isolate, bool isWorker, std::function<void()> atLimit)
    : isolate_(isolate), isWorker_(isWorker), atLimit_(std::move(atLimit)) {
  isolate_->AddNearHeapLimitCallback(onLimit, this);
  if (walker::findLayout(v8::V8::GetVersion()) != nullptr) list_ = findList();
}

// Searches the isolate's memory for the vector that grows when a callback is added, and shrinks
// when it is removed. No pointer is followed until a candidate has done both.
const HeapLimitWatch::CallbackList* HeapLimitWatch::findList() const {
  using walker::load;
  const auto start = reinterpret_cast<Address>(isolate_);
  for (Address at = start; at < start + walker::kIsolateBytes; at += sizeof(void*)) {
    const auto usedBytes = [&] { return load(at + sizeof(void*)) - load(at); };
    const size_t before = usedBytes();
    if (before == 0 || before > kMaxListBytes || before % sizeof(Callback) != 0) continue;
    isolate_->AddNearHeapLimitCallback(keepLimit, nullptr);
    const bool hasGrown = usedBytes() == before + sizeof(Callback);
    isolate_->RemoveNearHeapLimitCallback(keepLimit, 0);
    const auto* list = walker::pointerTo<const CallbackList>(at);
    if (hasGrown && usedBytes() == before && list->end[-1].data == this) return list;
  }
  return nullptr;
}

void HeapLimitWatch::stop() {
  if (std::exchange(isWatching_, false)) isolate_->RemoveNearHeapLimitCallback(onLimit, 0);
}

size_t HeapLimitWatch::onLimit(void* self, size_t limit, size_t initialLimit) {
  auto& watch = *static_cast<HeapLimitWatch*>(self);
  // If atLimit_ takes an inline snapshot, its collections call this function again. They get more
  // room, so that the snapshot can finish.
  if (std::exchange(watch.limit_, limit) != 0) return watch.limit_ += limit / 2;
  watch.atLimit_();
  watch.stop();
  // Without the list, the previous callback cannot be called from here. So the heap gets some more
  // room, and V8 calls that callback itself when the new limit is reached.
  if (watch.list_ == nullptr) return watch.limit_ + kPromotionBytes;
  if (watch.list_->begin == watch.list_->end) return watch.limit_;
  const Callback previous = watch.list_->end[-1];
  // Node gives a Worker 16 MB in which to end, and where that is too little the process dies.
  return previous.function(previous.data, watch.limit_, initialLimit) +
         (watch.isWorker_ ? kPromotionBytes : 0);
}

}  // namespace heapline

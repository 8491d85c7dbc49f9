#include "capture/snapshots/generator_engine.h"

#include "capture/isolate/isolate_state.h"
#include "capture/snapshots/snapshot.h"

namespace heapline {
namespace {

// Per byte of heap. See docs/production.md.
constexpr uint64_t kMemoryPerSmallByte = 11;
constexpr uint64_t kMemoryPerLargeByte = 3;
// The reserve is several times what a child takes between two of MemoryGuard's checks. It is needed
// because the estimate can be far too low: V8 spends a kilobyte on naming each index of the longest
// array, whose length is not known beforehand.
constexpr uint64_t kReserveBytes = uint64_t{48} << 20U;

}  // namespace

Needs GeneratorEngine::plan(const HeapSizes& heap, bool /*forks*/) {
  // V8's text refers to names by number and has the strings last. So it can be redacted only when
  // it is whole, and until then it is kept in memory.
  const uint64_t redactionBytes = order_.destination.knownCode ? heap.textBytes() : 0;
  return {.memoryBytes = kMemoryPerSmallByte * heap.smallBytes +
                         kMemoryPerLargeByte * heap.largeBytes + redactionBytes,
          .reserveBytes = kReserveBytes,
          .reserveWhilePausedBytes = kReserveBytes};
}

CaptureNotes GeneratorEngine::endTimeline() const {
  return order_.tracker ? IsolateState::current().tracker.get(*order_.tracker).endForWriting()
                        : CaptureNotes();
}

void GeneratorEngine::writeInPlace(ByteSink& sink) {
  IsolateState& state = IsolateState::current();
  const ObjectIds::Lease untilKept(state.ids);
  streamSnapshot(state.isolate, state.ids, endTimeline(), sink);
  if (order_.options.keepIds) state.ids.keep();
}

void GeneratorEngine::prepare() {
  ObjectIds& ids = IsolateState::current().ids;
  if (order_.options.keepIds) ids.keep();
  notes_ = endTimeline();
  // A timeline's last tick has given out the ids already.
  hasLentIds_ = ids.areKept() && !order_.tracker;
  if (hasLentIds_) ids.lendToChild();
}

bool GeneratorEngine::write(ByteSink& sink, std::span<const AddressRange> /*v8Pages*/) {
  IsolateState& state = IsolateState::current();
  const v8::Isolate::DisallowJavascriptExecutionScope noJavaScript(
      state.isolate, v8::Isolate::DisallowJavascriptExecutionScope::CRASH_ON_FAILURE);
  // Marking alone can take a heap at its limit over it.
  state.isolate->AddNearHeapLimitCallback([](void*, size_t limit, size_t) { return 2 * limit; },
                                          nullptr);
  const ObjectIds::Lease untilExit(state.ids);
  if (!hasLentIds_ && !order_.tracker) state.ids.renameEpoch();
  streamSnapshot(state.isolate, state.ids, notes_, sink);
  return state.ids.isTracing();
}

void GeneratorEngine::conclude(std::optional<bool> result) {
  if (std::exchange(hasLentIds_, false))
    mailbox_.post([result] { IsolateState::current().ids.takeBack(result); });
}

}  // namespace heapline

#include "walker/mark/sampled_objects.h"

namespace heapline::walker {
namespace {

// V8's sampler has a weak handle for each sampled object, whose parameter is this record.
struct SampleRecord {
  uint64_t bytes;
  Address call;
  Address handle;
  Address profiler;
  uint64_t ordinal;
};

}  // namespace

std::unordered_map<uint64_t, Word> findSampled(const LiveHeap& heap) {
  std::unordered_map<uint64_t, Word> found;
  heap.roots.forEachWeakHandle([&](Address handle, Address parameter) {
    if (parameter % kWordBytes != 0 || !heap.space.canRead(parameter, sizeof(SampleRecord))) return;
    const auto record = load<SampleRecord>(parameter);
    if (record.handle == handle && heap.live.has(load(handle)) &&
        heap.space.canRead(record.profiler, kWordBytes) &&
        load(record.profiler) == heap.reader.handover.isolate)
      found.emplace(record.ordinal, load(handle));
  });
  return found;
}

}  // namespace heapline::walker

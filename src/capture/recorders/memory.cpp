#include "capture/recorders/memory.h"

#include <uv.h>

#include <cstdlib>

#include "capture/isolate/v8_flags.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace heapline {

Memory readMemory(v8::Isolate* isolate) {
  v8::HeapStatistics statistics;
  isolate->GetHeapStatistics(&statistics);
  return {statistics.used_heap_size(), statistics.external_memory()};
}

uint64_t readRssBytes() {
  size_t bytes = 0;
  return uv_resident_set_memory(&bytes) == 0 ? bytes : 0;
}

Memory forceGC(v8::Isolate* isolate) {
  const OwnCollections own;
  isolate->LowMemoryNotification();
  return readMemory(isolate);
}

Memory collectToMeasure(v8::Isolate* isolate) {
  constexpr uint64_t kLargeHeapBytes = uint64_t{32} << 20U;
  if (readMemory(isolate).heapBytes < kLargeHeapBytes) return forceGC(isolate);
  // Unlike collectGently(), this kind does not age compiled code, whose loss would hide growth.
  const OwnCollections own;
  const FlagOn allowed("expose-gc");
  const FlagsOff freesBuffersAtOnce({"concurrent-array-buffer-sweeping"});
  isolate->ClearCachesForTesting();
  isolate->RequestGarbageCollectionForTesting(v8::Isolate::kFullGarbageCollection);
  return readMemory(isolate);
}

Memory collectGently(v8::Isolate* isolate) {
  const OwnCollections own;
  // V8 collects when the level becomes critical, so it is taken back for the next call.
  isolate->MemoryPressureNotification(v8::MemoryPressureLevel::kCritical);
  isolate->MemoryPressureNotification(v8::MemoryPressureLevel::kNone);
  return readMemory(isolate);
}

void collectYoungGeneration(v8::Isolate* isolate) {
  const OwnCollections own;
  const FlagOn allowed("expose-gc");
  isolate->RequestGarbageCollectionForTesting(v8::Isolate::kMinorGarbageCollection);
}

double nowMs() { return static_cast<double>(uv_hrtime()) / 1e6; }

void trimMalloc() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace heapline

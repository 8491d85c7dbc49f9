#include "capture/looks/native_suspicion.h"

#include <algorithm>

namespace heapline {
namespace {

// A rise of more than one of these starts the sampling. A program's start, and the compiler's own
// work, take less.
constexpr int64_t kMallocBytes = int64_t{12} << 20U;
constexpr int64_t kResidentBytes = int64_t{32} << 20U;
constexpr int64_t kResources = 24;
// V8's own bookkeeping outside the heap grows with the heap, so a tenth of the heap's size is not
// counted as a rise.
constexpr int64_t kShareOfHeapOneIn = 10;
constexpr int kReadingsInARow = 2;
constexpr double kGapShare = 0.12;
constexpr double kMinGapMs = 150;

int64_t riseOf(int64_t now, int64_t& lowest) {
  lowest = std::min(lowest, now);
  return now - lowest;
}

}  // namespace

bool NativeSuspicion::note(double ageMs, const ThreadReading& thread,
                           const ProcessReading& process) {
  const auto heapBytes = static_cast<int64_t>(thread.residentHeapBytes);
  const auto explained = static_cast<int64_t>(thread.externalBytes) + heapBytes / kShareOfHeapOneIn;
  const auto& [used, free, mappedFile] = process.memory;
  const OpenResources& open = process.resources;
  const int64_t mallocRise =
      used ? riseOf(static_cast<int64_t>(*used) - explained, mallocBytes_) : 0;
  // Buffers are part of malloc's figure. Where malloc gives no figure, their bytes are still known.
  const uint64_t knownBytes =
      mappedFile.value_or(0) + free.value_or(0) + used.value_or(thread.externalBytes);
  const int64_t residentRise = riseOf(static_cast<int64_t>(process.rssBytes - knownBytes) -
                                          heapBytes - heapBytes / kShareOfHeapOneIn,
                                      residentBytes_);
  const int64_t resourceRise = riseOf(
      static_cast<int64_t>(open.files + open.sockets + open.threads + open.children), resources_);
  const bool hasRisen =
      mallocRise > kMallocBytes || residentRise > kResidentBytes || resourceRise > kResources;
  risenReadings_ = hasRisen ? risenReadings_ + 1 : 0;
  isRaised_ |= risenReadings_ >= kReadingsInARow;
  if (!isRaised_ || ageMs < profiledAtMs_ + std::max(kMinGapMs, kGapShare * profiledAtMs_))
    return false;
  profiledAtMs_ = ageMs;
  return true;
}

}  // namespace heapline

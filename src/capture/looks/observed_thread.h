// What runs in a thread for as long as `heapline diagnose` or `heapline run` observes it: a count
// of what it allocates, V8's sampler, and that of native memory if need be. Everything here is for
// the isolate's own thread.
#pragma once

#include <optional>
#include <string>

#include "capture/recorders/gc_meter.h"
#include "capture/recorders/native_sampler.h"
#include "capture/recorders/sampler.h"

namespace heapline {

struct IsolateState;

struct ThreadReading {
  uint64_t heapBytes = 0;
  uint64_t residentHeapBytes = 0;
  uint64_t externalBytes = 0;
  uint64_t allocatedBytes = 0;  // Since the observation began.
  uint64_t majorCollections = 0;
};

class ObservedThread {
 public:
  // With an interval of 0, one is chosen when the sampler starts, from how fast the thread has
  // allocated until then and how large its heap is.
  ObservedThread(IsolateState& state, std::string ownFolder, uint64_t interval = 0);
  ObservedThread(const ObservedThread&) = delete;
  ObservedThread& operator=(const ObservedThread&) = delete;
  ~ObservedThread() { stopSampler(); }

  ThreadReading read();
  // The first call starts it. Null if something else has V8's one sampler.
  Sampler* sampler();
  void stopSampler();

  // The first call starts to sample native memory. Null where that cannot be done.
  std::function<NativeProfile()> beginNativeReading();
  // Has V8 begin a major collection, in small steps between the program's work. V8 does not know
  // of most native memory, and may otherwise let dead objects keep theirs for hours.
  void askForCollection();

 private:
  IsolateState& state_;
  std::string ownFolder_;
  uint64_t interval_;
  GcMeter meter_;
  double startedMs_ = nowMs();
  uint64_t allocatedBytes_ = 0;
  std::optional<uint32_t> ticket_;
  std::optional<NativeSampler> nativeSampler_;
};

}  // namespace heapline

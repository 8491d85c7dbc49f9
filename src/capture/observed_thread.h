// What runs in a thread for as long as `heapline diagnose` or `heapline run` observes it: a count
// of what it allocates, and V8's sampler. Everything here is for the isolate's own thread.
#pragma once

#include <optional>
#include <string>

#include "capture/gc_meter.h"
#include "capture/sampler.h"

namespace heapline {

struct IsolateState;

struct ThreadReading {
  uint64_t heapBytes = 0;
  uint64_t residentHeapBytes = 0;
  uint64_t externalBytes = 0;
  uint64_t allocatedBytes = 0;  // Since the observation began.
};

class ObservedThread {
 public:
  // Without a sampling interval, the pace of the thread until its sampler starts decides on one.
  ObservedThread(IsolateState& state, std::string ownFolder, uint64_t interval = 0);
  ObservedThread(const ObservedThread&) = delete;
  ObservedThread& operator=(const ObservedThread&) = delete;
  ~ObservedThread() { stopSampler(); }

  ThreadReading read();
  // The first call starts it. Null if something else has V8's one sampler.
  Sampler* sampler();
  void stopSampler();

 private:
  IsolateState& state_;
  std::string ownFolder_;
  uint64_t interval_;
  GcMeter meter_;
  double startedMs_ = nowMs();
  uint64_t allocatedBytes_ = 0;
  std::optional<uint32_t> ticket_;
};

}  // namespace heapline

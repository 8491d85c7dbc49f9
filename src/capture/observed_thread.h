// What runs in a thread for as long as `heapline diagnose` observes it: a count of what it
// allocates, and from the first census on, V8's sampler. Everything here is for the isolate's own
// thread.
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
  ObservedThread(IsolateState& state, std::string ownFolder);
  ObservedThread(const ObservedThread&) = delete;
  ObservedThread& operator=(const ObservedThread&) = delete;
  ~ObservedThread();

  ThreadReading read();
  // The first call starts it. Null if something else has V8's one sampler.
  Sampler* sampler();

 private:
  IsolateState& state_;
  std::string ownFolder_;
  GcMeter meter_;
  double startedMs_ = nowMs();
  uint64_t allocatedBytes_ = 0;
  std::optional<uint32_t> ticket_;
};

}  // namespace heapline

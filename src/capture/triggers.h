// Arms an isolate for captures on demand, for as long as this object exists.
//
// The signal is heard on a thread of ours with a libuv loop of its own. libuv passes a signal to
// every loop that listens, so the application's handlers work as before, and ours does not wait for
// the application's loop.
#pragma once

#include <v8.h>

#include <memory>
#include <string>
#include <vector>

#include "capture/on_demand.h"

namespace heapline {

class Triggers {
 public:
  Triggers(v8::Isolate* isolate, ArmedThread thread);
  Triggers(const Triggers&) = delete;
  Triggers& operator=(const Triggers&) = delete;
  ~Triggers();

  // Why `heapline capture` cannot reach this process, or nothing.
  static std::string socketProblem();
  // The cluster's workers, which are captured along with their primary.
  static void setFollowers(std::vector<int> pids);

 private:
  static size_t onHeapLimit(void* self, size_t limit, size_t initialLimit);
  static void onMajorCollection(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags,
                                void* self);

  v8::Isolate* isolate_;
  std::shared_ptr<const ArmedThread> thread_;
  bool awaitsHeapLimit_;
  bool awaitsThreshold_;
};

}  // namespace heapline

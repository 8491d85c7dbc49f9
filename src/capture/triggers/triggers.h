// Arms an isolate for captures on demand, for as long as this object exists.
#pragma once

#include <v8.h>

#include <optional>
#include <string>

#include "capture/triggers/heap_limit.h"
#include "capture/triggers/on_demand.h"

namespace heapline {

class Triggers {
 public:
  Triggers(v8::Isolate* isolate, ArmedThread thread);
  Triggers(const Triggers&) = delete;
  Triggers& operator=(const Triggers&) = delete;
  ~Triggers();

  [[nodiscard]] const OnDemandSettings& settings() const { return thread_->settings; }
  // Why `heapline capture` cannot reach this process, or nothing.
  [[nodiscard]] const std::string& socketProblem() const { return socketProblem_; }

 private:
  static void onMajorCollection(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags,
                                void* self);

  v8::Isolate* isolate_;
  SharedThread thread_;
  std::string socketProblem_;
  bool awaitsThreshold_;
  std::optional<HeapLimitWatch> heapLimit_;
};

}  // namespace heapline

// Watches an isolate's collections for as long as it exists.
//
// Memory grows only by allocation and shrinks only in a collection, so adding up the growth between
// collections counts every allocated byte, however briefly it lived.
#pragma once

#include <v8.h>

#include "capture/recorders/memory.h"
#include "core/graph/allocation_profile.h"

namespace heapline {

class GcMeter {
 public:
  explicit GcMeter(v8::Isolate* isolate);
  GcMeter(const GcMeter&) = delete;
  GcMeter& operator=(const GcMeter&) = delete;
  ~GcMeter();

  // The program's own collections. Those that heapline forced are left out.
  [[nodiscard]] const GcTotals& totals() const { return totals_; }

  // What was allocated since the last call.
  Memory takeAllocated();

 private:
  static void onStart(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);
  static void onEnd(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);
  void addGrowth();

  v8::Isolate* isolate_;
  GcTotals totals_;
  double startedMs_ = 0;
  Memory last_;
  Memory allocated_;
};

}  // namespace heapline

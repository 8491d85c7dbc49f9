// Decides when a thread under `heapline run` samples native memory, and when it has V8 collect so
// that what only waits for a collection can be told from a leak. It is not synchronized.
#pragma once

#include <cstdint>

#include "capture/looks/reading_rows.h"

namespace heapline {

class NativeSuspicion {
 public:
  explicit NativeSuspicion(bool isAskedFor) : isRaised_(isAskedFor) {}

  // Returns whether it is time for the next native profile, and for a collection after it.
  bool note(double ageMs, const ThreadReading& thread, const ProcessReading& process);

 private:
  // Each is the lowest so far.
  int64_t mallocBytes_ = INT64_MAX;
  int64_t residentBytes_ = INT64_MAX;
  int64_t resources_ = INT64_MAX;
  int risenReadings_ = 0;
  bool isRaised_;
  double profiledAtMs_ = 0;
};

}  // namespace heapline

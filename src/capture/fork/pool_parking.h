// Keeps each of V8's helper threads waiting inside a task of ours, for as long as it exists.
//
// A forked child has only the forking thread. It would hang on any collection that a helper was in
// the middle of, or on the pool's condition variable, which would still count its vanished waiters.
#pragma once

#include <v8-platform.h>

#include <memory>

namespace heapline {

class PoolParking {
 public:
  // Asks the helpers to park. The program goes on meanwhile, doing their work itself. Parkings
  // that overlap share the helpers, so that one at the heap limit need not wait for another.
  explicit PoolParking(v8::Platform& platform);

  // False if some helper is still busy by then.
  bool waitUntilParked(double timeoutMs);

 private:
  struct Lot;
  class Task;
  class Occupation;
  std::shared_ptr<Occupation> occupation_;
};

}  // namespace heapline

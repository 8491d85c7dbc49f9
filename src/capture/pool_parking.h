// Keeps V8's helper threads idle in a place of our own, for as long as it exists.
//
// A forked child has only the forking thread. It would hang on any collection that a helper was in
// the middle of, or on the pool's condition variable, which would still count its vanished waiters.
#pragma once

#include <v8-platform.h>

#include <memory>

namespace heapline {

class PoolParking {
 public:
  // Asks the helpers to park. The program goes on meanwhile, doing their work itself.
  explicit PoolParking(v8::Platform& platform);
  PoolParking(const PoolParking&) = delete;
  PoolParking& operator=(const PoolParking&) = delete;
  ~PoolParking();

  // False if some helper is still busy by then.
  bool waitUntilParked(double timeoutMs);

 private:
  struct Lot;
  class Task;
  std::shared_ptr<Lot> lot_;
  int helpers_;
};

}  // namespace heapline

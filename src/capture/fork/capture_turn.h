// A lock between the processes of one user in one cgroup, such as a cluster's workers, so that they
// take their snapshots one at a time. Each checks the free memory by itself, and that answer holds
// only while no other is capturing.
#pragma once

namespace heapline {

class CaptureTurn {
 public:
  // Waits for the lock. It goes on without the lock after `longestWaitMs`, and at once on a system
  // that cannot provide one.
  explicit CaptureTurn(double longestWaitMs);
  CaptureTurn(const CaptureTurn&) = delete;
  CaptureTurn& operator=(const CaptureTurn&) = delete;
  ~CaptureTurn();

 private:
  int socket_ = -1;
};

}  // namespace heapline

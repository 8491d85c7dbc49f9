// Makes processes that share a memory limit take turns with their snapshots, as a cluster's workers
// must. Each checks the headroom alone, and the answer holds only while no other is capturing.
#pragma once

namespace heapline {

class CaptureTurn {
 public:
  // Waits for the turn. It goes on without one where there is none to be had, or after that long.
  explicit CaptureTurn(double longestWaitMs);
  CaptureTurn(const CaptureTurn&) = delete;
  CaptureTurn& operator=(const CaptureTurn&) = delete;
  ~CaptureTurn();

 private:
  int socket_ = -1;
};

}  // namespace heapline

// The link between long work and whoever waits for it. The waiter owns it, polls it and may cancel
// from any thread.
#pragma once

#include <atomic>
#include <cstddef>

#include "core/base/error.h"

namespace heapline {

class Progress {
 public:
  // `phase` is a literal.
  void report(const char* phase, double fraction) {
    phase_.store(phase, std::memory_order_relaxed);
    fraction_.store(fraction, std::memory_order_relaxed);
    throwIfCancelled();
  }

  // For the body of a loop over nodes: looks at the flag once in 65,536 steps.
  void poll(size_t step) const {
    if ((step & 0xFFFFU) == 0) throwIfCancelled();
  }

  void throwIfCancelled() const {
    if (cancelled_.load(std::memory_order_relaxed) || exiting_.load(std::memory_order_relaxed)) {
      throw Error("ABORTED", "The operation was cancelled before it finished.");
    }
  }

  void cancel() { cancelled_ = true; }
  // An exiting process waits for its worker threads, so their work has to end first.
  static void cancelAll() { exiting_ = true; }

  [[nodiscard]] const char* phase() const { return phase_; }
  [[nodiscard]] double fraction() const { return fraction_; }

 private:
  static inline std::atomic<bool> exiting_{false};
  std::atomic<bool> cancelled_{false};
  std::atomic<const char*> phase_{"waiting"};
  std::atomic<double> fraction_{0};
};

}  // namespace heapline

// The one thread on which the process's captures run, one after the other. Arming starts it, so it
// exists before any trouble does, when no thread may be left to make.
//
// A capture at the heap limit, and an inline one, run on their isolate's own thread. The queue may
// be waiting for that very thread, so they never wait for the queue, or for a CaptureTurn.
//
// The order of locks: the CaptureTurn, then the PoolParking, then the isolate's thread through its
// Mailbox. Every mutex is held only for a moment, and never while waiting for one of those three.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

namespace heapline {

// Starts a thread that runs until the process ends. Throws CAPTURE_FAILED if the system refuses.
void startThread(std::function<void()> work);

class CaptureQueue {
 public:
  // Never destroyed, since its thread outlives main(). The first call can throw as startThread
  // does.
  static CaptureQueue& instance();

  // From any thread. The task must not throw.
  void post(std::function<void()> task, double delayMs = 0);

 private:
  using Clock = std::chrono::steady_clock;

  CaptureQueue();
  [[noreturn]] void run();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::multimap<Clock::time_point, std::function<void()>> tasks_;  // By when they are due.
};

}  // namespace heapline

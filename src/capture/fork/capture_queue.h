// The one thread on which the process's captures run, one after the other. Arming starts it early,
// because a process that is short of memory may no longer be able to start a thread.
//
// An inline capture, one at the heap limit or at the exit, and a hunt's census run on their
// isolate's own thread instead. The queue may be waiting for that very thread, so they never wait
// for the queue, or for a CaptureTurn.
//
// The order of locks: the CaptureTurn, then the PoolParking, then the isolate's thread through its
// Mailbox. Every mutex is held only for a moment, and never while waiting for one of those three.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <system_error>

#include "core/base/error.h"

namespace heapline {

// The system's limit on processes counts threads too.
struct NoProcess : Error {
  NoProcess(const std::string& attempt, std::error_code cause);
};

// Starts a thread that runs until the process ends. Throws NoProcess if the system refuses.
void startThread(std::function<void()> work);

class CaptureQueue {
 public:
  // Never destroyed, since its thread outlives main(). The first call can throw as startThread
  // does.
  static CaptureQueue& instance();

  // From any thread. The task must not throw.
  void post(std::function<void()> task, double delayMs = 0);

  // For a step that needs an isolate's thread. Each time that the step throws ThreadBlocked, it
  // goes to the back of the queue, for up to a minute. `then` runs once at the end, with the
  // failure, or with null if the step has succeeded.
  using Then = std::function<void(std::exception_ptr)>;
  void postPatiently(const std::function<void()>& step, const Then& then, double delayMs = 0);

 private:
  using Clock = std::chrono::steady_clock;

  CaptureQueue();
  [[noreturn]] void run();
  void attempt(const std::function<void()>& step, const Then& then,
               std::optional<Clock::time_point> blockedSince);

  std::mutex mutex_;
  std::condition_variable posted_;
  std::multimap<Clock::time_point, std::function<void()>> tasks_;  // By when they are due.
};

}  // namespace heapline

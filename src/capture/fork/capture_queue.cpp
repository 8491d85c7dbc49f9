#include "capture/fork/capture_queue.h"

#include <system_error>
#include <thread>

#include "capture/isolate/mailbox.h"
#include "core/base/error.h"

namespace heapline {

NoProcess::NoProcess(const std::string& attempt, std::error_code cause)
    : Error("CAPTURE_FAILED", "The system refused to " + attempt + " (" + cause.message() +
                                  "). Raise the limit on processes or memory, or pass mode: "
                                  "'inline' to stop the program instead.") {}

void startThread(std::function<void()> work) {
  try {
    std::thread(std::move(work)).detach();
  } catch (const std::system_error& error) {
    throw NoProcess("start a thread", error.code());
  }
}

CaptureQueue& CaptureQueue::instance() {
  static auto* const queue = new CaptureQueue();
  return *queue;
}

CaptureQueue::CaptureQueue() {
  startThread([this] { run(); });
}

void CaptureQueue::post(std::function<void()> task, double delayMs) {
  const std::scoped_lock lock(mutex_);
  tasks_.emplace(Clock::now() + std::chrono::milliseconds(static_cast<int64_t>(delayMs)),
                 std::move(task));
  posted_.notify_one();
}

void CaptureQueue::postPatiently(const std::function<void()>& step, const Then& then,
                                 double delayMs) {
  post([this, step, then] { attempt(step, then, {}); }, delayMs);
}

void CaptureQueue::attempt(const std::function<void()>& step, const Then& then,
                           std::optional<Clock::time_point> blockedSince) {
  const Clock::time_point started = Clock::now();
  std::exception_ptr failure;
  try {
    step();
  } catch (const ThreadBlocked&) {
    // If the step ran for long before it threw, the isolate's thread did answer for a part of it.
    // So the minute of waiting starts again.
    if (!blockedSince || Clock::now() - started > std::chrono::seconds(2))
      blockedSince = Clock::now();
    if (Clock::now() - *blockedSince < std::chrono::minutes(1))
      return post([this, step, then, blockedSince] { attempt(step, then, blockedSince); });
    failure = std::make_exception_ptr(
        Error("CAPTURE_FAILED",
              "The thread has been blocked in native code for a minute, as in execSync() or a "
              "synchronous read. Capture again once it has returned."));
  } catch (...) {
    failure = std::current_exception();
  }
  then(failure);
}

void CaptureQueue::run() {
  for (std::unique_lock lock(mutex_);;) {
    if (tasks_.empty()) {
      posted_.wait(lock);
    } else if (const Clock::time_point due = tasks_.begin()->first; Clock::now() < due) {
      posted_.wait_until(lock, due);
    } else {
      auto next = tasks_.extract(tasks_.begin());
      lock.unlock();
      next.mapped()();
      next = {};
      lock.lock();
    }
  }
}

}  // namespace heapline

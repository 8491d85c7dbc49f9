// Lets another thread run a function on an isolate's thread, whatever that is doing. The event loop
// delivers while it is idle, and an interrupt does while JavaScript runs, even in `for (;;);`. So
// the function must not call JavaScript. The isolate's state and the callers share ownership.
#pragma once

#include <uv.h>
#include <v8.h>

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "core/base/error.h"

namespace heapline {

// Thrown when the isolate's thread does not answer, because it is in native code, as in execSync().
// The capture queue tries again later.
struct ThreadBlocked {};

struct ThreadEnded : Error {
  ThreadEnded() : Error("CAPTURE_FAILED", "The thread ended before it could be captured.") {}
};

class Mailbox {
 public:
  // These two run on the isolate's thread.
  Mailbox(v8::Isolate* isolate, uv_loop_t* loop);
  void close();

  // Waits for the function, and passes on what it throws. Returns false, without having run it, if
  // the thread has not got to it in time. Throws ThreadEnded if the thread has ended.
  bool call(const std::function<void()>& function, double timeoutMs);
  // The same, but it waits only a moment, and then throws ThreadBlocked.
  void callSoon(const std::function<void()>& function);
  // Does not wait. The function must not throw, and never runs if the thread ends first.
  void post(std::function<void()> function);
  // Like post(), but the function runs later even if the caller is on the isolate's own thread.
  // That is for callbacks of the collector, inside which V8 cannot be used freely.
  void postLater(std::function<void()> function);
  // Runs what has arrived for the calling thread, without waiting for its loop.
  static void deliver();

  [[nodiscard]] bool isOnOwnThread() const;

 private:
  struct Letter;
  void send(const std::shared_ptr<Letter>& letter);

  v8::Isolate* isolate_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uv_async_t* wake_;  // Null once closed.
  std::list<std::shared_ptr<Letter>> waiting_;
};

}  // namespace heapline

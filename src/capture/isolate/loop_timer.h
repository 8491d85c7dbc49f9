// A one-shot timer on the event loop. It allocates nothing on the JavaScript heap, so it does not
// show in a recording, and a test runner's fake timers cannot stop it.
#pragma once

#include <uv.h>

#include <functional>

namespace heapline {

class LoopTimer {
 public:
  enum class Hold : bool { kLetsProcessExit, kKeepsProcessAlive };

  // The callback must not throw. It may destroy the timer.
  LoopTimer(uv_loop_t* loop, Hold hold, std::function<void()> callback);
  LoopTimer(const LoopTimer&) = delete;
  LoopTimer& operator=(const LoopTimer&) = delete;
  ~LoopTimer();

  // Replaces an earlier deadline.
  void start(double delayMs);
  void stop() { uv_timer_stop(handle_); }

 private:
  uv_timer_t* handle_;  // libuv needs it for one more turn after this object is gone.
  std::function<void()> callback_;
};

}  // namespace heapline

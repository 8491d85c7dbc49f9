#include "capture/isolate/loop_timer.h"

#include <cmath>

namespace heapline {

LoopTimer::LoopTimer(uv_loop_t* loop, Hold hold, std::function<void()> callback)
    : handle_(new uv_timer_t), callback_(std::move(callback)) {
  uv_timer_init(loop, handle_);
  handle_->data = this;
  if (hold == Hold::kLetsProcessExit) uv_unref(reinterpret_cast<uv_handle_t*>(handle_));
}

LoopTimer::~LoopTimer() {
  uv_close(reinterpret_cast<uv_handle_t*>(handle_),
           [](uv_handle_t* handle) { delete reinterpret_cast<uv_timer_t*>(handle); });
}

void LoopTimer::start(double delayMs) {
  // libuv reads the clock once for each turn, so long work in this turn would shorten the delay.
  uv_update_time(handle_->loop);
  const auto fire = [](uv_timer_t* handle) {
    const auto callback = static_cast<LoopTimer*>(handle->data)->callback_;
    callback();
  };
  // Some libuv versions run a timer of 0 ms again and again without ever polling.
  uv_timer_start(handle_, fire, static_cast<uint64_t>(std::fmax(1, std::ceil(delayMs))), 0);
}

}  // namespace heapline

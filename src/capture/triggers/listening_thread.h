// A thread of ours with a libuv loop of its own, which hears signals and requests whatever the
// program is doing. It runs until the process ends, and so is never destroyed.
#pragma once

#include <uv.h>

#include <functional>
#include <mutex>
#include <vector>

namespace heapline {

class ListeningThread {
 public:
  // Throws CAPTURE_FAILED if the system refuses a thread or descriptors.
  ListeningThread();
  ListeningThread(const ListeningThread&) = delete;
  ListeningThread& operator=(const ListeningThread&) = delete;

  // Both run a function on the thread, in the order of the calls. The second waits for it.
  void post(std::function<void()> function);
  void call(const std::function<void()>& function);

  // Only for use on the thread.
  uv_loop_t* loop() { return &loop_; }

 private:
  void runPosted();

  uv_loop_t loop_{};
  uv_async_t wake_{};
  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
};

}  // namespace heapline

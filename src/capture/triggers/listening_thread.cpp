#include "capture/triggers/listening_thread.h"

#include <future>
#include <memory>
#include <utility>

#include "capture/fork/capture_queue.h"
#include "core/base/error.h"

namespace heapline {

ListeningThread::ListeningThread() {
  if (const int status = uv_loop_init(&loop_); status != 0) {
    throw Error("CAPTURE_FAILED", std::string("The system refused an event loop (") +
                                      uv_strerror(status) + "). Raise the limit on open files.");
  }
  wake_.data = this;
  uv_async_init(&loop_, &wake_,
                [](uv_async_t* wake) { static_cast<ListeningThread*>(wake->data)->runPosted(); });
  try {
    startThread([this] { uv_run(&loop_, UV_RUN_DEFAULT); });
  } catch (const Error&) {
    uv_close(reinterpret_cast<uv_handle_t*>(&wake_), nullptr);
    uv_run(&loop_, UV_RUN_DEFAULT);
    uv_loop_close(&loop_);
    throw;
  }
}

void ListeningThread::post(std::function<void()> function) {
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(function));
  uv_async_send(&wake_);
}

void ListeningThread::call(const std::function<void()>& function) {
  const auto task = std::make_shared<std::packaged_task<void()>>(function);
  std::future<void> done = task->get_future();
  post([task] { (*task)(); });
  done.get();
}

void ListeningThread::runPosted() {
  std::unique_lock lock(mutex_);
  const auto functions = std::exchange(posted_, {});
  lock.unlock();
  for (const auto& function : functions) function();
}

}  // namespace heapline

#include "capture/isolate/mailbox.h"

namespace heapline {
namespace {

// A requested interrupt cannot be withdrawn, and can run after the mailbox is gone. So it finds the
// mailbox through this variable, and carries no pointer that could dangle.
thread_local Mailbox* own = nullptr;

}  // namespace

struct Mailbox::Letter {
  std::function<void()> function;
  bool isTaken = false;
  bool isDone = false;
  std::exception_ptr failure = nullptr;
};

Mailbox::Mailbox(v8::Isolate* isolate, uv_loop_t* loop) : isolate_(isolate), wake_(new uv_async_t) {
  uv_async_init(loop, wake_, [](uv_async_t*) { deliver(); });
  uv_unref(reinterpret_cast<uv_handle_t*>(wake_));
  own = this;
}

void Mailbox::close() {
  const std::scoped_lock lock(mutex_);
  own = nullptr;
  uv_close(reinterpret_cast<uv_handle_t*>(std::exchange(wake_, nullptr)),
           [](uv_handle_t* handle) { delete reinterpret_cast<uv_async_t*>(handle); });
  changed_.notify_all();
}

void Mailbox::deliver() {
  if (own == nullptr) return;
  std::unique_lock lock(own->mutex_);
  while (!own->waiting_.empty()) {
    const std::shared_ptr<Letter> held = own->waiting_.front();
    Letter& letter = *held;
    own->waiting_.pop_front();
    letter.isTaken = true;
    lock.unlock();
    try {
      const v8::HandleScope scope(own->isolate_);
      letter.function();
    } catch (...) {
      letter.failure = std::current_exception();
    }
    lock.lock();
    letter.isDone = true;
    own->changed_.notify_all();
  }
}

bool Mailbox::isOnOwnThread() const { return own == this; }

// With the mutex held.
void Mailbox::send(const std::shared_ptr<Letter>& letter) {
  if (wake_ == nullptr) return;
  waiting_.push_back(letter);
  uv_async_send(wake_);
  isolate_->RequestInterrupt([](v8::Isolate*, void*) { deliver(); }, nullptr);
}

void Mailbox::post(std::function<void()> function) {
  if (isOnOwnThread()) return function();
  postLater(std::move(function));
}

void Mailbox::postLater(std::function<void()> function) {
  const std::scoped_lock lock(mutex_);
  send(std::make_shared<Letter>(Letter{std::move(function)}));
}

void Mailbox::callSoon(const std::function<void()>& function) {
  constexpr double kMomentMs = 50;
  if (!call(function, kMomentMs)) throw ThreadBlocked();
}

bool Mailbox::call(const std::function<void()>& function, double timeoutMs) {
  if (isOnOwnThread()) {
    function();
    return true;
  }
  const auto letter = std::make_shared<Letter>(Letter{std::cref(function)});
  std::unique_lock lock(mutex_);
  send(letter);
  changed_.wait_for(lock, std::chrono::duration<double, std::milli>(timeoutMs),
                    [&] { return letter->isTaken || wake_ == nullptr; });
  if (!letter->isTaken) {
    waiting_.remove(letter);
    if (wake_ == nullptr) throw ThreadEnded();
    return false;
  }
  changed_.wait(lock, [&] { return letter->isDone; });
  if (letter->failure) std::rethrow_exception(letter->failure);
  return true;
}

}  // namespace heapline

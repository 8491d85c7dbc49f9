// Runs a function once, when the isolate's heap reaches its limit. The process or the Worker then
// ends as it would have.
//
// V8 asks only the newest of its callbacks, and dies at once unless that one makes room. Node has a
// callback that ends a Worker without ending the process, and ours hides it. So ours calls the one
// before it, which it finds in V8's own list.
#pragma once

#include <v8.h>

#include <functional>

namespace heapline {

class HeapLimitWatch {
 public:
  // The function runs inside V8's collector, where there may be no context. It must not throw.
  HeapLimitWatch(v8::Isolate* isolate, bool isWorker, std::function<void()> atLimit);
  HeapLimitWatch(const HeapLimitWatch&) = delete;
  HeapLimitWatch& operator=(const HeapLimitWatch&) = delete;
  ~HeapLimitWatch() { stop(); }

 private:
  struct Callback {
    v8::NearHeapLimitCallback function;
    void* data;
  };
  // V8's std::vector of callbacks, as every standard library lays one out.
  struct CallbackList {
    const Callback* begin;
    const Callback* end;
    const Callback* endOfCapacity;
  };

  static size_t onLimit(void* self, size_t limit, size_t initialLimit);
  [[nodiscard]] const CallbackList* findList() const;
  void stop();

  v8::Isolate* isolate_;
  bool isWorker_;
  std::function<void()> atLimit_;
  const CallbackList* list_ = nullptr;
  bool isWatching_ = true;
  size_t limit_ = 0;  // 0 until the limit is reached.
};

}  // namespace heapline

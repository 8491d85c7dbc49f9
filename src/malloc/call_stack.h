// The stack of the calling thread, read from inside malloc. Nothing here touches V8 or its heap.
#pragma once

#include <array>
#include <span>

#include "core/system/address_range.h"

namespace heapline::native {

// What it takes to find the frames of JavaScript on a thread's stack.
struct JavaScriptThread {
  std::array<AddressRange, 2> generatedCode;  // V8's built-ins, and what it has compiled.
  AddressRange stack;
  bool isCollecting = false;  // Functions are being moved, so their addresses mean nothing.

  // Call once, before setCurrent() and current(). They use a pthread key, because the first use of
  // a thread_local variable would call malloc.
  static void prepare();
  static void setCurrent(const JavaScriptThread* thread);
  static const JavaScriptThread* current();
};

class CallStack {
 public:
  // Reads from the frame that `caller` is in, outwards. It stops at a frame in `ownCode`, which is
  // heapline's addon, and then isFromHeapline() is true.
  CallStack(const void* caller, AddressRange ownCode);

  // Both are innermost first.
  [[nodiscard]] std::span<const Address> returnAddresses() const { return {calls_.data(), depth_}; }
  // Tagged pointers to functions on V8's heap. They hold until the thread's next collection.
  [[nodiscard]] std::span<const Address> functions() const {
    return {functions_.data(), functionCount_};
  }
  [[nodiscard]] bool isFromHeapline() const { return isFromHeapline_; }

 private:
  struct Unwinding;
  void readGeneratedFrames(const JavaScriptThread& thread, Address code, Address frame,
                           Address lowest);

  std::array<Address, 48> calls_;
  std::array<Address, 48> functions_;
  size_t depth_ = 0;
  size_t functionCount_ = 0;
  bool isFromHeapline_ = false;
};

}  // namespace heapline::native

// Adds to each native sample the stack of JavaScript that called the native code. Use it only on
// the isolate's own thread.
//
// V8 cannot be asked for a stack inside malloc, where a collection could free what the caller is
// working on. So there are three steps. The hook copies the addresses of the functions from the
// stack. Before the next collection moves them, those of the samples that are still there get
// handles. Soon after, when JavaScript could run, V8 is asked for their names.
#pragma once

#include <v8.h>

#include <memory>
#include <unordered_map>

#include "capture/isolate/mailbox.h"
#include "malloc/sample_table.h"

namespace heapline {

class NativeCallers {
 public:
  static std::shared_ptr<NativeCallers> ofThisThread();

  NativeCallers(v8::Isolate* isolate, std::shared_ptr<Mailbox> mailbox);
  NativeCallers(const NativeCallers&) = delete;
  NativeCallers& operator=(const NativeCallers&) = delete;
  ~NativeCallers();

  // Does the last two steps for all samples so far.
  void name();

 private:
  // The samples of the time between two collections.
  struct Held {
    std::vector<std::pair<native::SampleKey, native::Sample>> samples;
    // By the address that the samples have. A handle is empty if no function was there.
    std::unordered_map<Address, v8::Global<v8::Function>> functions;
  };

  static void beforeCollection(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags,
                               void* self);
  static void afterCollection(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags,
                              void* self);
  void hold();
  void nameAll(Held& held);

  v8::Isolate* isolate_;
  std::shared_ptr<Mailbox> mailbox_;
  native::JavaScriptThread thread_;
  std::vector<Held> held_;
};

}  // namespace heapline

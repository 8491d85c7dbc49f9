// A few objects that lib has made, with what V8 says about them. The walker learns from them what
// V8 does not publish, and checks its reading against them.
#pragma once

#include <v8.h>

#include <memory>

#include "capture/isolate/mailbox.h"
#include "walker/handover.h"

namespace heapline {

class KnownObjects {
 public:
  // On the isolate's thread. Any thread may let go of the result.
  static std::shared_ptr<const KnownObjects> hold(const std::shared_ptr<Mailbox>& mailbox,
                                                  v8::Local<v8::Array> objects);

  v8::Global<v8::Array> objects;
  walker::KnownFacts facts;
};

}  // namespace heapline

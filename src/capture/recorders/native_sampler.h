// One thread's use of the profiler in src/malloc. While one exists, the samples that this thread
// takes also have the stack of JavaScript that called the native code. Use it only on the isolate's
// own thread.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/graph/native_profile.h"

namespace heapline {

namespace native {
class ProfilerShare;
}
class NativeCallers;

class NativeSampler {
 public:
  static bool isSupported();

  // Throws UNSUPPORTED, or CAPTURE_FAILED if the process can have no more threads.
  NativeSampler(NativeSamplingTerms terms, std::string ownFolder);

  // Names the samples' functions of JavaScript, and returns a function that does the rest of the
  // reading. That one opens the modules' files, and can run on any thread.
  [[nodiscard]] std::function<NativeProfile()> beginReading() const;

 private:
  std::string ownFolder_;
  std::shared_ptr<native::ProfilerShare> share_;
  std::shared_ptr<NativeCallers> callers_;  // Declared last, since its destructor needs the share.
};

}  // namespace heapline

// One thread's use of the profiler in src/malloc. While one exists, the samples that this thread
// takes have the JavaScript that called in. It is for the isolate's own thread.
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

  // The rest of a reading opens the modules' files, and can be done on any thread.
  [[nodiscard]] std::function<NativeProfile()> beginReading() const;

 private:
  std::string ownFolder_;
  std::shared_ptr<native::ProfilerShare> share_;
  std::shared_ptr<NativeCallers> callers_;  // It needs the share, and so goes first.
};

}  // namespace heapline

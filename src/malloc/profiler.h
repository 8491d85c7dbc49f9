// The process's one profiler of native memory and resources. It is on for as long as anyone has a
// share in it, and leaves nothing behind.
//
// A thread of its own puts the hooks into modules that are loaded later, and keeps the cost of
// sampling within bounds. To hook dlopen instead would change where the loader searches.
#pragma once

#include "core/graph/native_profile.h"

namespace heapline::native {

class Profiler;

class ProfilerShare {
 public:
  // `v8Code` is any address in V8. Throws std::system_error if the thread cannot be started.
  ProfilerShare(NativeSamplingTerms terms, const void* v8Code);
  ProfilerShare(const ProfilerShare&) = delete;
  ProfilerShare& operator=(const ProfilerShare&) = delete;
  ~ProfilerShare();

  // What was taken since this share began, and is still there. From any thread.
  [[nodiscard]] NativeProfile read() const;

 private:
  Profiler* profiler_ = nullptr;
  NativeSamplingTerms terms_;
  uint64_t firstOrdinal_ = 0;
};

// The number by which a sample can refer to a function of JavaScript. The caller must have a share.
uint32_t numberOfFunction(const Frame& function);

}  // namespace heapline::native

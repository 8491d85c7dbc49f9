// The walker refuses to go on wherever memory is not what it expects.
#pragma once

#include <string>

#include "core/base/error.h"

namespace heapline::walker {

// The code of that refusal. The snapshot job decides what becomes of it, so users never see it.
constexpr const char* kFailedCheck = "FAILED_CHECK";

// `finding` completes the sentence "A check found that".
[[noreturn]] inline void failCheck(const std::string& finding) {
  throw Error(kFailedCheck, finding);
}

inline void check(bool holds, const char* finding) {
  if (!holds) failCheck(finding);
}

}  // namespace heapline::walker

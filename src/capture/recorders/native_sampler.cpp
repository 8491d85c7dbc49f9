#include "capture/recorders/native_sampler.h"

#include "capture/proven_platform.h"
#include "core/base/error.h"

#ifdef HEAPLINE_SAMPLES_NATIVE
#include <system_error>

#include "capture/recorders/native_callers.h"
#include "core/analysis/allocations/native_rows.h"
#include "malloc/profiler.h"

namespace heapline {

bool NativeSampler::isSupported() { return true; }

NativeSampler::NativeSampler(NativeSamplingTerms terms, std::string ownFolder)
    : ownFolder_(std::move(ownFolder)) {
  try {
    share_ = std::make_shared<native::ProfilerShare>(
        terms, reinterpret_cast<const void*>(&v8::V8::GetVersion));
  } catch (const std::system_error& error) {
    throw Error("CAPTURE_FAILED",
                std::string("The profiler of native memory could not start its thread: ") +
                    error.what() + ". Raise the process's limit on threads.");
  }
  callers_ = NativeCallers::ofThisThread();
}

std::function<NativeProfile()> NativeSampler::beginReading() const {
  callers_->name();
  return
      [share = share_, ownFolder = ownFolder_] { return withoutOwnRows(share->read(), ownFolder); };
}

}  // namespace heapline

#else

namespace heapline {

bool NativeSampler::isSupported() { return false; }

NativeSampler::NativeSampler(NativeSamplingTerms, std::string) {
  throw Error("UNSUPPORTED",
              "Native memory can be sampled only on Linux, on x64 or arm64. Leave out `native`.");
}

std::function<NativeProfile()> NativeSampler::beginReading() const { return {}; }

}  // namespace heapline

#endif

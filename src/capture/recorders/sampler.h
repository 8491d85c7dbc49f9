// V8's sampling heap profiler, running for as long as this object exists. An isolate has one.
#pragma once

#include <v8.h>

#include <optional>
#include <string>

#include "capture/isolate/v8_flags.h"
#include "capture/recorders/gc_meter.h"
#include "capture/recorders/native_sampler.h"
#include "core/graph/allocation_profile.h"

namespace heapline {

class Sampler {
 public:
  struct Options {
    uint64_t interval = 0;
    int stackDepth = 0;
    bool includeMinor = false;
    bool includeMajor = false;
    bool inlining = true;
    std::string ownFolder;       // What scripts in it allocate is left out.
    bool collectsToRead = true;  // Otherwise garbage counts as live until V8 collects it.
    bool includesNative = false;
  };

  // Throws SAMPLER_BUSY.
  Sampler(v8::Isolate* isolate, Options options);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  // Throws INTERRUPTED if a debugger has stopped V8's sampler.
  AllocationProfile read();
  // Like read(), but returns an empty profile without notes instead of throwing.
  AllocationProfile readIfRunning();
  [[nodiscard]] bool isLost();
  // Ends one bar of a timeline, to which the samples since the last call belong.
  void endInterval(std::optional<std::string> label);
  // The same for a caller that has just read the samples.
  void endIntervalAt(uint64_t lastOrdinal, std::optional<std::string> label);

 private:
  v8::Isolate* isolate_;
  Options options_;
  GcMeter meter_;
  std::optional<FlagsOff> noInlining_;
  std::optional<NativeSampler> native_;
  double startedMs_ = nowMs();
  std::vector<SampledInterval> intervals_;
  bool lost_ = false;
};

}  // namespace heapline

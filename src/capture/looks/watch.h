// The sampler that watch() leaves on. It gives way to any other, and starts again afterwards.
// It only says which samples came and went: lib/watch decides what that means.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "capture/recorders/sampler.h"

namespace heapline {

class Watch {
 public:
  struct Reading {
    bool isSampling = false;
    bool hasRestarted = false;  // All earlier samples are gone, dead or alive.
    // The samples that were new in the previous reading and are still there. Those that only one
    // reading sees are young garbage, and far too many to report.
    AllocationProfile survivors;
    std::vector<uint64_t> dead;  // The ordinals of earlier survivors that are gone now.
    Memory allocated;
    // When the last finished major collection began to mark. A sample that is older than that and
    // still there has survived the collection, so it is not just uncollected garbage.
    double provenUntilMs = 0;
  };

  Watch(v8::Isolate* isolate, Sampler::Options options);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // Throws SAMPLER_BUSY.
  void resume();
  void giveWay();
  Reading read(bool mayResume);
  // Null while it has given way.
  Sampler* sampler() { return sampler_ ? &*sampler_ : nullptr; }

 private:
  static void onStart(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);
  static void onEnd(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);
  void sortSamples(Reading& reading);

  v8::Isolate* isolate_;
  Sampler::Options options_;
  GcMeter meter_;
  std::optional<FlagsOff> noInlining_;
  std::optional<Sampler> sampler_;
  bool hasRestarted_ = false;
  uint64_t lastOrdinal_ = 0;
  std::unordered_set<uint64_t> reported_;
  std::optional<double> markingSinceMs_;
  double provenUntilMs_ = 0;
};

}  // namespace heapline

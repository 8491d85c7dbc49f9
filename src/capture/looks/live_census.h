// A census of a thread that goes on running, for `heapline diagnose` and for watch().
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "capture/isolate/mailbox.h"
#include "capture/recorders/sampler.h"
#include "capture/snapshots/shared_text.h"
#include "capture/snapshots/snapshot_order.h"
#include "walker/census/census_order.h"

namespace heapline {

// An order that uses the walker. The caller still has to set `census` and `destination`. Throws
// UNSUPPORTED where there is no walker.
SnapshotOrder orderForCensus(const SnapshotOptions& options);

using AdaptCensus = std::function<void(SnapshotOrder&, walker::CensusOrder&)>;

struct LiveCensusOrder {
  std::shared_ptr<Mailbox> mailbox;
  SnapshotOptions options;
  // Called on the isolate's thread. It gives null while V8's sampler is someone else's.
  std::function<Sampler*()> findSampler;
  // Called on the isolate's thread too, just before the fork.
  std::function<void()> atFork = [] {};
};

struct LiveCensus {
  // A timeline. Its last interval has the samples that were taken since the census before.
  std::shared_ptr<const SharedText> timeline;
  uint64_t samplingInterval = 0;  // 0 if it has no samples.
  double atMs = 0;                // Of the fork, by nowMs().
  double pauseMs = 0;
};

// On the calling thread, for a peak. It ends no interval of the sampler's.
LiveCensus takeLiveCensus(const LiveCensusOrder& order, const AdaptCensus& adapt);

// `done` runs on the queue's thread, with the census or with what went wrong.
void queueLiveCensus(LiveCensusOrder order,
                     const std::function<void(const LiveCensus&, const std::exception_ptr&)>& done);

}  // namespace heapline

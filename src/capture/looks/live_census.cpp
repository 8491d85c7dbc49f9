#include "capture/looks/live_census.h"

#include "capture/fork/capture_queue.h"
#include "capture/snapshots/snapshot_job.h"
#include "capture/snapshots/walker_engine.h"
#include "core/base/error.h"

namespace heapline {
namespace {

// About ten times the largest known census. Pages that are not written cost nothing.
constexpr size_t kMaxCensusBytes = size_t{128} << 20U;

}  // namespace

LiveCensus takeLiveCensus(const LiveCensusOrder& order, const AdaptCensus& adapt) {
  const auto timeline = std::make_shared<SharedText>(kMaxCensusBytes);
  AllocationProfile profile;
  walker::CensusOrder census{0, {}, walker::kFirstCensusId, profile, nullptr};
  SnapshotOrder snapshot = orderForCensus(order.options);
  snapshot.census = &census;
  snapshot.destination.memory = timeline;
  double atMs = 0;
  snapshot.beforeFork = [&] {
    Sampler* sampler = order.findSampler();
    profile = sampler == nullptr ? AllocationProfile() : sampler->readIfRunning();
    order.atFork();
    atMs = nowMs();
  };
  if (adapt) adapt(snapshot, census);
  const double pauseMs = makeSnapshotJob(order.mailbox, snapshot)().pauseMs;
  if (profile.hasNotes && !adapt) {
    order.mailbox->post([findSampler = order.findSampler,
                         last = profile.samples.empty() ? 0 : profile.samples.back().ordinal] {
      if (Sampler* sampler = findSampler()) sampler->endIntervalAt(last, {});
    });
  }
  return {timeline, profile.notes.interval, atMs, pauseMs};
}

SnapshotOrder orderForCensus(const SnapshotOptions& options) {
  SnapshotOrder order{.options = options, .occasion = Occasion::kTrigger};
  order.options.engine = "walker";
  order.options.keepIds = false;
  if (const std::string reason = whyNoWalker(order); !reason.empty())
    throw Error("UNSUPPORTED", "There can be no census of this heap, because " + reason +
                                   ". Take a few snapshots some time apart, and give them to "
                                   "`heapline diff`.");
  return order;
}

void queueLiveCensus(
    LiveCensusOrder order,
    const std::function<void(const LiveCensus&, const std::exception_ptr&)>& done) {
  const auto census = std::make_shared<LiveCensus>();
  CaptureQueue::instance().postPatiently(
      [order = std::move(order), census] { *census = takeLiveCensus(order, nullptr); },
      [census, done](const std::exception_ptr& failure) { done(*census, failure); });
}

}  // namespace heapline

#include "capture/looks/followed_thread.h"

#include "capture/fork/capture_queue.h"
#include "capture/isolate/isolate_state.h"
#include "capture/looks/live_census.h"
#include "capture/looks/native_suspicion.h"
#include "capture/looks/reading_rows.h"
#include "capture/snapshots/snapshot_job.h"

namespace heapline {
namespace {

constexpr int64_t kStepsUnderLimit = 8;  // By which a peak may double.
// A batch program can allocate a gigabyte in a second. At this interval, sampling then takes some
// 4% of its time.
constexpr uint64_t kSamplingInterval = 524'288;
constexpr double kJournalWaitMs = 50, kWatchedGapMs = 50;
// Once the heap has a quarter of its limit, the samples are read again each time that it grows by a
// tenth. So the census at the limit has recent ones.
constexpr uint64_t kNearLimitOneIn = 4;
constexpr uint64_t kGrowthOneIn = 10;
constexpr size_t kFilesOfRun = 40, kFilesOfWatcher = 8;

FollowedThread* ofThisThread() { return IsolateState::current().followed.get(); }

}  // namespace

struct FollowedThread::Shared {
  Shared(std::shared_ptr<Mailbox> ownMailbox, Settings given)
      : mailbox(std::move(ownMailbox)),
        settings(std::move(given)),
        journal(settings.stem, settings.isAmongFirst, settings.isPooled,
                settings.isPeakOnly ? kFilesOfWatcher : kFilesOfRun),
        suspicion(settings.samplesNative) {}

  const std::shared_ptr<Mailbox> mailbox;
  const Settings settings;
  Journal journal;
  NativeSuspicion suspicion;  // For the queue's thread alone.
};

FollowedThread::FollowedThread(IsolateState& state, Settings settings)
    : isolate_(state.isolate),
      shared_(std::make_shared<Shared>(state.mailbox, std::move(settings))),
      observed_(state, shared_->settings.ownFolder, kSamplingInterval),
      heapLimit_(isolate_, shared_->settings.isWorker, [this] {
        shared_->journal.add("limit", {});
        takeCensus(*shared_, Occasion::kHeapLimit);
      }) {
  static_cast<void>(orderForCensus(shared_->settings.snapshot));
  peaks_.emplace(isolate_, state.mailbox, watchPeaks(shared_));
  if (!shared_->settings.isPeakOnly) {
    CaptureQueue::instance().post([shared = shared_] { takeReading(shared); },
                                  shared_->journal.msUntilReading());
    isSampling_ = observed_.sampler() != nullptr;
  }
  isolate_->AddGCEpilogueCallback(onMajorCollection, this, v8::kGCTypeMarkSweepCompact);
}

PeakWatch::Settings FollowedThread::watchPeaks(const std::shared_ptr<Shared>& shared) {
  return {.takeCensus =
              [shared](size_t look, const AdaptCensus& adapt) {
                takeCensus(*shared, Occasion::kCall, look, adapt);
                return LiveCensus();
              },
          .onLook =
              [shared](const nlohmann::json& row, bool isBest) {
                shared->journal.add("peak", row);
                if (isBest) shared->journal.notePeak(row.at("look"));
              },
          .gapMs = shared->settings.isPeakOnly ? kWatchedGapMs : PeakWatch::Settings().gapMs,
          .stepsToDouble = shared->settings.hasPeakLimit ? kStepsUnderLimit : 1};
}

FollowedThread::~FollowedThread() { isolate_->RemoveGCEpilogueCallback(onMajorCollection, this); }

bool FollowedThread::isPeakOnly() const { return shared_->settings.isPeakOnly; }

void FollowedThread::giveWay() {
  observed_.stopSampler();
  isSampling_ = false;
  samples_ = {};
}

void FollowedThread::finish() {
  if (std::exchange(isOver_, true)) return;
  const ThreadReading reading = observed_.read();
  peaks_->finish();
  shared_->journal.add("exit", {});
  if (shared_->journal.needsLastCensus(reading)) takeCensus(*shared_, Occasion::kExit);
}

void FollowedThread::onMajorCollection(v8::Isolate* isolate, v8::GCType, v8::GCCallbackFlags,
                                       void* self) {
  auto& thread = *static_cast<FollowedThread*>(self);
  if (OwnCollections::active()) return;
  const uint64_t heapBytes = readMemory(isolate).heapBytes;
  if (heapBytes < thread.shared_->settings.heapLimitBytes / kNearLimitOneIn ||
      heapBytes < thread.heapBytesAtSamples_ + thread.heapBytesAtSamples_ / kGrowthOneIn)
    return;
  thread.heapBytesAtSamples_ = heapBytes;
  thread.shared_->mailbox->postLater([] {
    if (FollowedThread* followed = ofThisThread()) followed->readSamples();
  });
}

void FollowedThread::readSamples() {
  const auto& watch = IsolateState::current().watch;
  Sampler* sampler = isSampling_ ? observed_.sampler() : watch ? watch->sampler() : nullptr;
  // The heap can reach its limit during the read, and the census that is then taken uses samples_.
  // So the member changes only afterwards.
  AllocationProfile samples = sampler == nullptr ? AllocationProfile() : sampler->readIfRunning();
  samples_ = std::move(samples);
}

nlohmann::json FollowedThread::beginCensus(Occasion occasion, bool isForPeak,
                                           AllocationProfile& profile) {
  if (occasion != Occasion::kHeapLimit) readSamples();
  const ThreadReading reading = observed_.read();
  shared_->journal.noteFork(reading, isForPeak);
  profile = samples_;
  profile.notes.intervals = intervals_;
  SampledInterval ended = intervals_.back();
  if (!profile.samples.empty())
    ended.lastOrdinal = std::max(ended.lastOrdinal, profile.samples.back().ordinal);
  intervals_.push_back(ended);
  return {{"number", profile.notes.intervals.size()},
          {"samplingInterval", profile.notes.interval},
          {"memory", threadMemoryRow(reading, shared_->settings.heapLimitBytes)}};
}

// On the isolate's thread at the heap limit and at the exit, and otherwise on the queue's or the
// look's.
void FollowedThread::takeCensus(Shared& shared, Occasion occasion, size_t peakLook,
                                const AdaptCensus& adapt) {
  SnapshotOutcome outcome;
  double forkedMs = nowMs();
  try {
    AllocationProfile profile;
    walker::CensusOrder census{0, {}, walker::kFirstCensusId, profile, nullptr};
    census.scriptFolder = shared.settings.scriptFolder;
    SnapshotOrder order = orderForCensus(shared.settings.snapshot);
    order.census = &census;
    order.occasion = occasion;
    order.destination.file = shared.journal.newCensusFile();
    nlohmann::json event;
    order.beforeFork = [&] {
      if (ofThisThread() == nullptr) throw ThreadEnded();
      event = ofThisThread()->beginCensus(occasion, peakLook > 0, profile);
    };
    order.afterFork = [&](int pid) {
      forkedMs = nowMs();
      event["file"] = order.destination.file;
      event["writer"] = pid;
      if (peakLook > 0) event["look"] = peakLook;
      shared.journal.add("census", event);
    };
    if (adapt) adapt(order, census);
    outcome = makeSnapshotJob(shared.mailbox, order)();
    shared.journal.noteWritten(order.destination.file, peakLook);
  } catch (const ThreadBlocked&) {
    return;
  } catch (const ThreadEnded&) {
    return;  // The thread ended just as this census was due, which is no failure.
  } catch (const std::exception& error) {
    if (!adapt) shared.journal.add("failure", {{"message", error.what()}});
  }
  shared.journal.noteCost(outcome.pauseMs, nowMs() - forkedMs, outcome.hasForked);
}

// The profile is the whole process's, so only the main thread writes it down.
void FollowedThread::profileNative(Shared& shared) {
  std::function<NativeProfile()> read;
  const auto begin = [&] {
    FollowedThread* thread = ofThisThread();
    if (thread == nullptr || thread->isOver_) return;
    read = thread->observed_.beginNativeReading();
    thread->observed_.askForCollection();
  };
  try {
    if (shared.mailbox->call(begin, kJournalWaitMs) && !shared.settings.isWorker)
      shared.journal.add("native", {{"profile", read ? nativeProfileRow(read()) : nullptr}});
  } catch (const std::exception&) {
    return;  // The thread has ended.
  }
}

void FollowedThread::takeReading(const std::shared_ptr<Shared>& shared) {
  std::optional<ThreadReading> reading;
  try {
    const bool hasAnswered = shared->mailbox->call(
        [&] {
          FollowedThread* thread = ofThisThread();
          if (thread != nullptr && !thread->isOver_) reading = thread->observed_.read();
        },
        kJournalWaitMs);
    if (hasAnswered && !reading) return;
  } catch (const std::exception&) {
    return;  // The thread has ended.
  }
  if (reading) {
    const ProcessReading process;
    nlohmann::json event = processMemoryRow(process);
    event["memory"] = threadMemoryRow(*reading, shared->settings.heapLimitBytes);
    if (!shared->journal.add("reading", event)) return;
    if (shared->suspicion.note(shared->journal.ageMs(), *reading, process)) profileNative(*shared);
    // With Occasion::kTrigger the census would always wait for its CaptureTurn, and this process
    // may have ended by then.
    if (shared->journal.isCensusDue(*reading)) takeCensus(*shared, Occasion::kCall);
  }
  CaptureQueue::instance().post([shared] { takeReading(shared); },
                                shared->journal.msUntilReading());
}

}  // namespace heapline

#include "capture/triggers/on_demand.h"

#include <cstdio>
#include <map>
#include <mutex>

#include "capture/fork/capture_queue.h"
#include "capture/isolate/isolate_state.h"
#include "capture/snapshots/snapshot_job.h"
#include "capture/snapshots/walker_engine.h"
#include "core/base/text.h"
#include "core/format/profile_file.h"

namespace heapline {
namespace {

constexpr uint64_t kSamplingInterval = 32768;
constexpr uint64_t kTimelineSamplingInterval = 65536;
constexpr int kStackDepth = 256;
constexpr double kTimelineIntervalMs = 50;
constexpr double kRecorderWaitMs = 100;
// Sibling threads and processes start on one signal, but not at the same instant. Their files from
// up to this long before the start belong to the same capture, and are not pruned.
constexpr auto kSiblingsStartWithin = std::chrono::milliseconds(500);

// This process has no capture that is older. A file's time can lag behind the clock by a tick.
// NOLINTNEXTLINE(cert-err58-cpp): reading the clock cannot throw.
const auto kLoadedAt =
    std::filesystem::file_time_type::clock::now() - std::chrono::milliseconds(20);

// Those of this process's Workers that have been captured, and have not ended since.
class CapturedWorkers {
 public:
  static CapturedWorkers& instance() {
    static auto* const workers = new CapturedWorkers();
    return *workers;
  }

  void add(const ArmedThread& thread) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(mailboxes_, [](const auto& entry) { return entry.second.expired(); });
    mailboxes_[thread.threadId] = thread.mailbox;
  }

  bool has(uint32_t threadId) {
    const std::scoped_lock lock(mutex_);
    return !mailboxes_[threadId].expired();
  }

 private:
  std::mutex mutex_;
  std::map<uint32_t, std::weak_ptr<Mailbox>> mailboxes_;
};

// Another process's Workers cannot be seen from here.
bool isRunning(int pid, uint32_t threadId) {
  if (threadId == 0) return uv_kill(pid, 0) != UV_ESRCH;
  return pid == uv_os_getpid() && CapturedWorkers::instance().has(threadId);
}

// The folder of a command that cannot be seen from here is reached through /proc, and has no caps.
CaptureFolder folderFor(const CaptureRequest& request, const CaptureFolder& usual) {
  if (request.into == 0) return usual;
  return {"/proc/" + std::to_string(request.into) + "/cwd", UINT64_MAX, UINT64_MAX};
}

// The capture of one thread into one file. For a profile or a timeline, the recording runs between
// start() and write().
class Capture {
 public:
  Capture(SharedThread thread, const CaptureRequest& request, const std::string& trigger)
      : thread_(std::move(thread)),
        settings_(thread_->settings),
        folder_(folderFor(request, settings_.folder)),
        kind_(request.kind),
        hasStrings_(request.strings || settings_.strings) {
    result_.threadId = thread_->threadId;
    CapturedWorkers::instance().add(*thread_);
    const std::string file = folder_.newFile(uv_os_getpid(), thread_->threadId, trigger,
                                             ".heap" + kind_ + (settings_.gzip ? ".gz" : ""));
    order_ = {{file, settings_.gzip, hasStrings_ ? nullptr : std::make_shared<KnownCode>()},
              settings_.snapshot};
    order_.occasion = trigger == "oom" ? Occasion::kHeapLimit : Occasion::kTrigger;
    if (order_.occasion == Occasion::kHeapLimit) order_.options.keepIds = false;
  }

  // This and write() can be called again after ThreadBlocked.
  void start() {
    if (hasStrings_ && settings_.refusesStrings)
      throw Error(
          "INVALID_OPTION",
          "It was armed with `redact`, and so gives no file with strings. Leave out --strings.");
    if (folder_.path.empty())
      throw Error(
          "UNWRITABLE",
          "Its working directory has been deleted, so its files have no place. Name one with "
          "`heapline attach --dir`.");
    std::error_code ignored;  // Opening the file gives the better message.
    std::filesystem::create_directories(pathFromUtf8(folder_.path), ignored);
    openDestination(order_.destination);  // Refuses a bad folder before a recording, not after.
    if (kind_ != "snapshot")
      thread_->mailbox->callSoon([&] { order_.tracker = ticket_ = startRecorder(); });
    if (kind_ != "profile") job_ = makeSnapshotJob(thread_->mailbox, order_);
  }

  void write() {
    if (job_) {
      const SnapshotOutcome outcome = job_();
      result_.engine = outcome.engine;
      result_.engineReason = outcome.engineReason;
    } else {
      writeSampled();
    }
    result_.deleted =
        folder_.prune(started_ - kSiblingsStartWithin, {uv_os_getpid(), kLoadedAt, isRunning});
  }

  // `failure` is what start() or write() has thrown, or null.
  CaptureResult end(const std::exception_ptr& failure) {
    if (ticket_) stopRecorder();
    try {
      if (failure) std::rethrow_exception(failure);
      result_.file = order_.destination.file;
    } catch (const Error& error) {
      result_.errorCode = error.code();
      result_.message = error.what();
    } catch (const std::exception& error) {
      result_.errorCode = "CAPTURE_FAILED";
      result_.message = error.what();
    }
    static_cast<void>(std::fputs(report().c_str(), stderr));
    return result_;
  }

 private:
  // On the isolate's thread.
  [[nodiscard]] uint32_t startRecorder() const {
    IsolateState& state = IsolateState::current();
    if (kind_ == "profile")
      return state.startSampler(
          {kSamplingInterval, kStackDepth, false, false, true, settings_.ownFolder});
    using enum Tracker::Stacks;
    const auto start = [&](Tracker::Stacks stacks) {
      return state.tracker.start(state,
                                 Tracker::Options{stacks, stacks != kAll, kTimelineIntervalMs,
                                                  kTimelineSamplingInterval, settings_.ownFolder});
    };
    if (settings_.stacks != kSampled) return start(settings_.stacks);
    // The bars are worth having without stacks, where those cannot be sampled.
    state.tracker.throwIfBusy();
    try {
      if (whyNoWalker(order_).empty()) return start(kSampled);
    } catch (const Error& error) {
      std::ignore = error;  // Something else has V8's one sampler.
    }
    return start(kNone);
  }

  // It does not wait, since the thread can be blocked for long.
  void stopRecorder() const {
    thread_->mailbox->post([ticket = *ticket_, isProfile = kind_ == "profile"] {
      IsolateState& state = IsolateState::current();
      isProfile ? state.sampler.stop(ticket) : state.tracker.stop(ticket);
    });
  }

  void writeSampled() const {
    AllocationProfile profile;
    thread_->mailbox->callSoon(
        [&] { profile = IsolateState::current().sampler.get(*ticket_).read(); });
    const auto sink = openDestination(order_.destination);
    writeProfile(profile, *sink);
    sink->finish();
  }

  [[nodiscard]] std::string report() const {
    if (result_.file.empty()) {
      return "heapline: no " + kind_ + " of process " + std::to_string(uv_os_getpid()) +
             ", thread " + std::to_string(result_.threadId) + ": " + result_.message +
             " [ERR_HEAPLINE_" + result_.errorCode + "]\n";
    }
    std::string text;
    if (!result_.engineReason.empty())
      text += "heapline: used V8's generator, because " + result_.engineReason +
              ". That takes about ten times the heap in memory.\n";
    for (const std::string& file : result_.deleted)
      text += "heapline: deleted " + file + ", to keep within the limits of its folder\n";
    return text + "heapline: wrote " + result_.file + "\n";
  }

  SharedThread thread_;
  const OnDemandSettings& settings_;
  CaptureFolder folder_;
  std::string kind_;
  bool hasStrings_;
  std::filesystem::file_time_type started_ = std::filesystem::file_time_type::clock::now();
  SnapshotOrder order_;
  std::optional<uint32_t> ticket_;
  SnapshotJob job_;
  CaptureResult result_;
};

// Each thread's steps are queued apart from the others', so that a blocked one holds up nobody.
void queueSteps(const std::shared_ptr<Capture>& capture, double durationMs,
                const std::function<void(CaptureResult)>& done) {
  const auto end = [capture, done](const std::exception_ptr& failure) {
    done(capture->end(failure));
  };
  CaptureQueue::instance().postPatiently(
      [capture] { capture->start(); },
      [capture, durationMs, end](const std::exception_ptr& failure) {
        if (failure) return end(failure);
        CaptureQueue::instance().postPatiently([capture] { capture->write(); }, end, durationMs);
      });
}

// A thread has one recorder of each kind, so one recording waits for another. Snapshots do not.
bool isRecording = false;  // Only the queue's thread touches it.

void runCaptures(const std::vector<SharedThread>& threads, const CaptureRequest& request,
                 const std::string& trigger, const WhenCaptured& done) {
  if (threads.empty()) return done({});
  const bool records = request.kind != "snapshot";
  if (records && std::exchange(isRecording, true))
    return CaptureQueue::instance().post([=] { runCaptures(threads, request, trigger, done); },
                                         kRecorderWaitMs);
  const auto results = std::make_shared<std::vector<CaptureResult>>();
  const auto gather = [results, count = threads.size(), records, done](CaptureResult result) {
    results->push_back(std::move(result));
    if (results->size() < count) return;
    if (records) isRecording = false;
    done(*results);
  };
  for (const SharedThread& thread : threads)
    queueSteps(std::make_shared<Capture>(thread, request, trigger),
               records ? request.durationMs : 0, gather);
}

}  // namespace

void queueCaptures(std::vector<SharedThread> threads, const CaptureRequest& request,
                   const std::string& trigger, const WhenCaptured& done) {
  CaptureQueue::instance().post([threads = std::move(threads), request, trigger, done] {
    runCaptures(threads, request, trigger, done);
  });
}

void captureAtHeapLimit(const SharedThread& thread) {
  Capture capture(thread, {"snapshot"}, "oom");
  try {
    capture.start();
    capture.write();
  } catch (const std::exception&) {
    capture.end(std::current_exception());
    return;
  }
  capture.end(nullptr);
}

}  // namespace heapline

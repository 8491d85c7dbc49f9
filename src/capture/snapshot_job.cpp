#include "capture/snapshot_job.h"

#include <v8-profiler.h>

#include "capture/forked_child.h"
#include "capture/headroom.h"
#include "capture/isolate_state.h"
#include "capture/pool_parking.h"
#include "capture/snapshot.h"

namespace heapline {
namespace {

constexpr int kMaxAttempts = 5;
constexpr double kParkingMs = 3000;
// Once the pool is parked, the thread has this long to come and fork.
constexpr double kForkingMs = 1000;
constexpr double kPatienceMs = 60'000;

// The pool and the advice on pages belong to the process, so its threads fork one at a time.
std::mutex& forkingMutex() {
  static auto* const mutex = new std::mutex();
  return *mutex;
}

class Job {
 public:
  Job(Mailbox& mailbox, const SnapshotOrder& order) : mailbox_(mailbox), order_(order) {}

  SnapshotOutcome run() {
    SnapshotNeeds needs;
    callPatiently(mailbox_, [&] {
      needs = estimateNeeds(IsolateState::current().isolate, order_.destination);
    });
    if (!order_.force) checkHeadroom(needs, order_.destination);
    if (!order_.forks) {
      outcome_.attempts = 1;
      callPatiently(mailbox_, timed([&] { writeInline(); }));
      return outcome_;
    }
    std::string mishap;
    while (outcome_.attempts++ < kMaxAttempts) {
      mishap = tryFork();
      if (mishap.empty()) return outcome_;
    }
    throw Error("CAPTURE_FAILED",
                "A forked snapshot failed " + std::to_string(kMaxAttempts) +
                    " times; the last time, " + mishap +
                    ". Try again, or pass mode: 'inline' to stop the program instead.");
  }

 private:
  std::function<void()> timed(const std::function<void()>& function) {
    return [this, function] {
      const double startedMs = nowMs();
      function();
      outcome_.pauseMs = std::max(outcome_.pauseMs, nowMs() - startedMs);
    };
  }

  CaptureNotes prepareNotes(IsolateState& state) const {
    return order_.tracker ? state.tracker.get(*order_.tracker).endForWriting() : CaptureNotes();
  }

  void writeInline() const {
    IsolateState& state = IsolateState::current();
    const auto sink = openDestination(order_.destination);
    const ObjectIds::Lease untilKept(state.ids);
    streamSnapshot(state.isolate, state.ids, prepareNotes(state), *sink);
    if (order_.keepIds && !state.keptIds) state.keptIds.emplace(state.ids);
  }

  // On the isolate's thread.
  void fork(std::optional<ForkedChild>& child) const {
    IsolateState& state = IsolateState::current();
    if (order_.keepIds && !state.keptIds) state.keptIds.emplace(state.ids);
    const CaptureNotes notes = prepareNotes(state);
    // The parent never learns the ids that a child gives out. So it gives them out first, which a
    // tick has done for a timeline; or else the child's ids are of an epoch of their own.
    if (state.keptIds && !order_.tracker) state.ids.assign();
    child.emplace(order_.destination, [&](ByteSink& sink) {
      const v8::Isolate::DisallowJavascriptExecutionScope noJavaScript(
          state.isolate, v8::Isolate::DisallowJavascriptExecutionScope::CRASH_ON_FAILURE);
      // Marking alone can take a heap at its limit over it.
      state.isolate->AddNearHeapLimitCallback([](void*, size_t limit, size_t) { return 2 * limit; },
                                              nullptr);
      if (!state.keptIds && !order_.tracker) state.ids.renameEpoch();
      const ObjectIds::Lease untilExit(state.ids);
      streamSnapshot(state.isolate, state.ids, notes, sink);
      return state.ids.isTracing();
    });
  }

  // Returns what went wrong, if another try is worth making.
  std::string tryFork() {
    std::optional<ForkedChild> child;
    callPatiently(mailbox_, [] {});  // A thread that is blocked must not hold up the others' turns.
    {
      const std::scoped_lock turn(forkingMutex());
      std::optional<PoolParking> parking;
      // Posted from the isolate's thread, because the platform is gone once that has exited.
      if (!mailbox_.call([&] { parking.emplace(*IsolateState::current().platform); }, kForkingMs))
        return "the thread was blocked in native code";
      if (!parking->waitUntilParked(kParkingMs)) return "V8's helper threads stayed busy";
      if (!mailbox_.call(timed([&] { fork(child); }), kForkingMs))
        return "the thread was blocked in native code";
    }
    const ForkedChild::Ending ending = child->wait([&] {
      if (!order_.force) checkReserve();
    });
    if (ending.mishap.empty() && order_.keepIds) {
      try {
        mailbox_.call([&] { IsolateState::current().ids.noteTracing(ending.result); }, kPatienceMs);
      } catch (const Error&) {
        // The thread has ended, and its ids with it. The file is whole.
      }
    }
    return ending.mishap;
  }

  Mailbox& mailbox_;
  const SnapshotOrder& order_;
  SnapshotOutcome outcome_;
};

}  // namespace

void callPatiently(Mailbox& mailbox, const std::function<void()>& function) {
  if (mailbox.call(function, kPatienceMs)) return;
  throw Error("CAPTURE_FAILED",
              "The thread has been blocked in native code for a minute, as in execSync() or a "
              "synchronous read. Capture again once it has returned.");
}

SnapshotOutcome runSnapshotJob(Mailbox& mailbox, const SnapshotOrder& order) {
  return Job(mailbox, order).run();
}

}  // namespace heapline

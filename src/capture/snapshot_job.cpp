#include "capture/snapshot_job.h"

#include "capture/capture_turn.h"
#include "capture/forked_child.h"
#include "capture/generator_engine.h"
#include "capture/isolate_state.h"
#include "capture/memory_guard.h"
#include "capture/pool_parking.h"
#include "capture/walker_engine.h"
#include "core/base/text.h"
#include "core/format/output_file.h"

namespace heapline {
namespace {

constexpr int kMaxAttempts = 5;
// One failed check can come from a stale word on the stack. This many mean that it is the layout.
constexpr int kMaxMisreadings = 3;
constexpr double kParkingMs = 3000;
// The thread has this long to come and fork, while the pool is parked and other processes wait.
constexpr double kForkingMs = 1000;
constexpr double kPatienceMs = 60'000;

class Job {
 public:
  Job(Mailbox& mailbox, const SnapshotOrder& order)
      : mailbox_(mailbox), order_(order), options_(order.options), generator_(mailbox, order) {}

  SnapshotOutcome run() {
    const double startedMs = nowMs();
    removeAbandonedFiles(pathFromUtf8(order_.destination.file).parent_path());
    chooseEngine();
    try {
      walker_ || options_.forks ? forkUntilWhole() : writeInPlace();
    } catch (const Error& error) {
      if (outcome_.engineReason.empty() || std::string_view(error.code()) != "NO_HEADROOM") throw;
      throw Error(error.code(), error.what() + (" This is with V8's generator, because " +
                                                outcome_.engineReason + "."));
    }
    if (mailbox_.isOnOwnThread()) outcome_.pauseMs = nowMs() - startedMs;
    outcome_.engine = engine().name();
    return outcome_;
  }

 private:
  Engine& engine() { return walker_ ? *walker_ : generator_; }

  void chooseEngine() {
    if (order_.tracker || options_.engine == "v8") return;
    std::string reason = whyNoWalker(order_);
    if (options_.engine == "walker") {
      if (!reason.empty())
        throw Error("UNSUPPORTED",
                    "engine: 'walker' cannot be had, because " + reason + ". Pass 'auto' or 'v8'.");
    } else if (!options_.forks) {
      reason = "the walker needs a fork, and the mode is 'inline'";
    } else if (options_.keepIds || (!order_.isAtHeapLimit && areIdsKept())) {
      reason = "only V8's generator has the object ids that keepIds asks for";
    }
    if (reason.empty()) walker_ = makeWalkerEngine(order_);
    outcome_.engineReason = reason;
  }

  bool areIdsKept() {
    bool areKept = false;
    callPatiently(mailbox_, [&] { areKept = IsolateState::current().ids.areKept(); });
    return areKept;
  }

  HeapSizes measure() {
    HeapSizes heap;
    callPatiently(mailbox_, [&] { heap = measureHeap(IsolateState::current().isolate); });
    return heap;
  }

  // The walker redacts as it writes.
  [[nodiscard]] Destination destination(uint64_t maxDirtyBytes) const {
    Destination destination = order_.destination;
    destination.maxDirtyBytes = maxDirtyBytes;
    if (walker_) destination.knownCode = nullptr;
    return destination;
  }

  // Runs a function on the isolate's thread, and notes how long that took.
  std::function<void()> timed(const std::function<void()>& function) {
    return [this, function] {
      const double startedMs = nowMs();
      function();
      outcome_.pauseMs = std::max(outcome_.pauseMs, nowMs() - startedMs);
    };
  }

  void writeInPlace() {
    outcome_.attempts++;
    const HeapSizes heap = measure();
    const auto turn = takeTurn();
    const auto sink =
        openDestination(destination(admit(order_, heap, generator_.estimate(heap), true)));
    callPatiently(mailbox_, timed([&] { generator_.writeInPlace(*sink); }));
  }

  [[nodiscard]] std::unique_ptr<CaptureTurn> takeTurn() const {
    return mailbox_.isOnOwnThread() ? nullptr : std::make_unique<CaptureTurn>();
  }

  void forkUntilWhole() {
    ForkedChild::Ending ending;
    for (int misreadings = 0; outcome_.attempts < kMaxAttempts;) {
      outcome_.attempts++;
      ending = tryFork();
      if (ending.mishap.empty()) return;
      if (walker_ && ending.isOwnFault && ++misreadings == kMaxMisreadings &&
          options_.engine == "auto") {
        walker_.reset();
        outcome_.engineReason = "the walker failed: " + ending.mishap;
      }
    }
    throw Error("CAPTURE_FAILED",
                "A forked snapshot failed " + std::to_string(kMaxAttempts) +
                    " times; the last time, " + ending.mishap + ". Try again, or pass " +
                    (walker_ && ending.isOwnFault ? "engine: 'v8'."
                                                  : "mode: 'inline' to stop the program instead."));
  }

  ForkedChild::Ending tryFork() {
    // First, because a thread that is blocked must not hold up other processes' turns.
    const HeapSizes heap = measure();
    const auto turn = takeTurn();
    const Needs needs = engine().estimate(heap);
    const bool canPause = mailbox_.isOnOwnThread() || options_.maxPauseMs > 0;
    ForkedChild child(destination(admit(order_, heap, needs, canPause)));
    ForkedChild::Ending ending;
    try {
      ending.mishap = start(child);
      if (ending.mishap.empty()) ending = supervise(child, needs);
    } catch (...) {
      engine().conclude(std::nullopt);
      throw;
    }
    engine().conclude(ending.mishap.empty() ? std::optional(ending.result) : std::nullopt);
    return ending;
  }

  // Returns what went wrong, if another try is worth making.
  std::string start(ForkedChild& child) {
    const char* blocked = "the thread was blocked in native code";
    const V8Pages pages;
    std::optional<PoolParking> parking;
    if (engine().collects()) {
      // Posted from the isolate's thread, because the platform is gone once that has exited.
      if (!mailbox_.call([&] { parking.emplace(*IsolateState::current().platform); }, kForkingMs))
        return blocked;
      if (!parking->waitUntilParked(kParkingMs)) return "V8's helper threads stayed busy";
    }
    const auto fork = timed([&] {
      engine().prepare();
      child.start(pages, engine().niceness(),
                  [&](ByteSink& sink) { return engine().write(sink, pages.ranges()); });
    });
    return mailbox_.call(fork, kForkingMs) ? "" : blocked;
  }

  ForkedChild::Ending supervise(ForkedChild& child, const Needs& needs) {
    const double forkMs = outcome_.pauseMs;
    MemoryGuard guard(mailbox_, options_, needs, options_.maxPauseMs - forkMs);
    ForkedChild::Ending ending = child.wait([&](int pid) { guard.check(pid); });
    // The two can follow each other at once.
    outcome_.pauseMs = forkMs + guard.resume();
    return ending;
  }

  Mailbox& mailbox_;
  const SnapshotOrder& order_;
  const SnapshotOptions& options_;
  GeneratorEngine generator_;
  std::unique_ptr<Engine> walker_;  // Null while the generator is the one to use.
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

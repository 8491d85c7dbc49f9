#include "capture/snapshots/snapshot_job.h"

#include "capture/fork/capture_queue.h"
#include "capture/fork/capture_turn.h"
#include "capture/fork/fork_attempt.h"
#include "capture/isolate/isolate_state.h"
#include "capture/snapshots/generator_engine.h"
#include "capture/snapshots/walker_engine.h"
#include "core/base/text.h"
#include "core/format/output_file.h"
#include "walker/failed_check.h"

namespace heapline {
namespace {

constexpr int kMaxAttempts = 5;
constexpr int kMaxAttemptsAtLimit = 2;
// One failed check of the walker's can come from a stale word on the stack. This many mean that it
// misreads something else. Then engine: 'auto' changes to the generator, and a census, which
// cannot, does only what it must.
constexpr int kMaxMisreadings = 3;
// The wait for a CaptureTurn has a limit, since the process that holds it may have been stopped.
constexpr double kLongestTurnWaitMs = 300'000;
constexpr double kTurnWaitIfPlentifulMs = 30'000;

class RetryingSnapshot {
 public:
  RetryingSnapshot(std::shared_ptr<Mailbox> mailbox, SnapshotOrder order)
      : mailbox_(std::move(mailbox)), order_(std::move(order)) {}

  SnapshotOutcome run() {
    const double startedMs = nowMs();
    if (outcome_.attempts == 0) chooseEngine();
    try {
      tryUntilWhole();
    } catch (const Error& error) {
      if (outcome_.engineReason.empty() || std::string_view(error.code()) != "NO_HEADROOM") throw;
      throw Error(error.code(), error.what() + (" This is with V8's generator, because " +
                                                outcome_.engineReason + "."));
    }
    if (mailbox_->isOnOwnThread()) outcome_.pauseMs = nowMs() - startedMs;
    outcome_.engine = engine().name();
    outcome_.hasForked = forks_;
    return outcome_;
  }

 private:
  Engine& engine() { return walker_ ? *walker_ : generator_; }

  void chooseEngine() {
    if (options_.engine == "v8") return;
    std::string reason = whyNoWalker(order_);
    if (options_.engine == "walker") {
      if (!reason.empty())
        throw Error("UNSUPPORTED",
                    "engine: 'walker' cannot be had, because " + reason + ". Pass 'auto' or 'v8'.");
    } else if (options_.keepIds || (order_.occasion != Occasion::kHeapLimit && needsKeptIds())) {
      reason = "only V8's generator has the object ids that keepIds asks for";
    }
    if (reason.empty()) walker_ = makeWalkerEngine(*mailbox_, order_);
    outcome_.engineReason = reason;
  }

  // Sampled stacks count for more, and only the walker can write them.
  bool needsKeptIds() {
    bool needs = false;
    mailbox_->callSoon([&] {
      IsolateState& state = IsolateState::current();
      needs = state.ids.areKept() &&
              !(order_.tracker && state.tracker.get(*order_.tracker).hasSampledStacks());
    });
    return needs;
  }

  HeapSizes measure() {
    HeapSizes heap;
    mailbox_->callSoon([&] { heap = measureHeap(IsolateState::current().isolate); });
    return heap;
  }

  // Throws unless there is headroom. The walker redacts as it writes, so its destination must not.
  [[nodiscard]] Destination prepareDestination(const HeapSizes& heap, const Needs& needs,
                                               bool canPause) const {
    Destination destination = order_.destination;
    if (!destination.memory) removeAbandonedFiles(pathFromUtf8(destination.file).parent_path());
    destination.maxDirtyBytes = admit(order_, heap, needs, canPause);
    if (walker_) destination.knownCode = nullptr;
    return destination;
  }

  // One trigger reaches many processes at once, so those captures always take turns. A program that
  // calls writeSnapshot() wants the heap as it is now, so it waits for other processes only where
  // memory is not plentiful.
  [[nodiscard]] std::unique_ptr<CaptureTurn> takeTurn(const HeapSizes& heap,
                                                      const Needs& needs) const {
    if (mailbox_->isOnOwnThread()) return nullptr;
    if (!isPlentiful(options_, heap, needs))
      return std::make_unique<CaptureTurn>(kLongestTurnWaitMs);
    return order_.occasion == Occasion::kCall
               ? nullptr
               : std::make_unique<CaptureTurn>(kTurnWaitIfPlentifulMs);
  }

  void tryUntilWhole() {
    ForkedChild::Ending ending;
    while (outcome_.attempts < kMaxAttempts) {
      ending = tryOnce();
      outcome_.attempts++;
      if (ending.failure.empty()) return;
      // At the heap limit the thread stands still inside a collection, so whatever held up one
      // child can hold up every later one.
      if (order_.occasion == Occasion::kHeapLimit && !walker_ && !ending.isOwnFault &&
          outcome_.attempts >= kMaxAttemptsAtLimit)
        forks_ = false;
      if (!walker_ || !ending.isOwnFault || ++misreadings_ != kMaxMisreadings) continue;
      walker_->beCautious();
      if (options_.engine == "auto") {
        walker_.reset();
        outcome_.engineReason = "the walker failed: " + ending.failure;
      }
    }
    throw Error("CAPTURE_FAILED",
                "A snapshot failed " + std::to_string(kMaxAttempts) + " times; the last time, " +
                    ending.failure + ". Try again, or pass " +
                    (walker_ && ending.isOwnFault ? "engine: 'v8'."
                                                  : "mode: 'inline' to stop the program instead."));
  }

  ForkedChild::Ending tryOnce() {
    // This comes before the turn is taken, because it throws if the thread is blocked, and a
    // blocked thread must not keep other processes waiting.
    const HeapSizes heap = measure();
    const Needs needs = engine().plan(heap, forks_);
    auto turn = takeTurn(heap, needs);
    const bool canPause = !forks_ || mailbox_->isOnOwnThread() || options_.maxPauseMs > 0;
    const Destination destination = prepareDestination(heap, needs, canPause);
    if (!forks_) return writeInPlace(destination);
    try {
      return attemptFork(*mailbox_, order_, engine(), destination, needs, outcome_.pauseMs);
    } catch (const NoProcess&) {
      if (!walker_ || !options_.mayStop) throw;
      forks_ = false;
      return writeInPlace(destination);
    }
  }

  ForkedChild::Ending writeInPlace(const Destination& destination) {
    const auto sink = openDestination(destination);
    try {
      mailbox_->callSoon([&] {
        const double startedMs = nowMs();
        if (order_.beforeFork) order_.beforeFork();
        engine().writeInPlace(*sink);
        if (order_.afterFork) order_.afterFork(0);
        outcome_.pauseMs = std::max(outcome_.pauseMs, nowMs() - startedMs);
      });
    } catch (const Error& error) {
      engine().conclude(std::nullopt);
      if (std::string_view(error.code()) != walker::kFailedCheck) throw;
      return ForkedChild::Ending::ofFailedCheck(error.what());
    }
    return {};
  }

  const std::shared_ptr<Mailbox> mailbox_;
  const SnapshotOrder order_;
  const SnapshotOptions& options_ = order_.options;
  GeneratorEngine generator_{*mailbox_, order_};
  bool forks_ = options_.forks;
  int misreadings_ = 0;
  std::unique_ptr<Engine> walker_;  // Null while the generator is the one to use.
  SnapshotOutcome outcome_;
};

}  // namespace

SnapshotJob makeSnapshotJob(std::shared_ptr<Mailbox> mailbox, SnapshotOrder order) {
  return [job = std::make_shared<RetryingSnapshot>(std::move(mailbox), std::move(order))] {
    return job->run();
  };
}

}  // namespace heapline

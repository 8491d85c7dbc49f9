#include "capture/fork/memory_guard.h"

#include <algorithm>
#include <condition_variable>

#include "capture/recorders/memory.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace heapline {
namespace {

// Free memory cannot shrink faster than this, since the kernel cannot copy pages faster. So the
// next check is due when the margin could be used up at this rate.
constexpr double kMaxGrowthBytesPerMs = 2 << 20;
constexpr double kLongestBetweenChecksMs = 10;
// A check against a stated limit can mean a walk of the child's page tables.
constexpr double kLongestBetweenStatedChecksMs = 200;
// A thread takes a moment to wake, and the pause must end within its budget.
constexpr double kWakingMs = 5;

}  // namespace

struct MemoryGuard::Pause {
  double endsAtMs = 0;
  std::mutex mutex;
  std::condition_variable ended;
  bool isOver = false;
  std::optional<double> startedMs;
};

MemoryGuard::MemoryGuard(Mailbox& mailbox, const SnapshotOptions& options, const Needs& needs,
                         double pauseBudgetMs)
    : mailbox_(mailbox),
      options_(options),
      needs_(needs),
      pauseBudgetMs_(pauseBudgetMs - kWakingMs) {}

void MemoryGuard::check(int child) {
  if (nowMs() < nextCheckMs_) return;
  const auto memory = readHeadroom(options_, child);
  if (!memory) return;
  // The pause has to begin while the child can still take all that was estimated for it.
  const uint64_t pauseBelow = needs_.reserveBytes + needs_.memoryBytes;
  const bool wouldHelp =
      needs_.reserveWhilePausedBytes < needs_.reserveBytes && !mailbox_.isOnOwnThread();
  if (wouldHelp && !pause_ && pauseBudgetMs_ > 0 && memory->bytes < pauseBelow) pause();

  const bool isPaused = mailbox_.isOnOwnThread() || (pause_ && nowMs() < pause_->endsAtMs);
  const uint64_t reserve = isPaused ? needs_.reserveWhilePausedBytes : needs_.reserveBytes;
  if (memory->bytes < reserve && !options_.force) {
    throw Error(
        "NO_HEADROOM",
        "The snapshot was given up because " + memory->limitedBy + " had only " +
            formatBytes(memory->bytes) + " of memory left. This process is unharmed. " +
            (wouldHelp && !isPaused
                 ? "Let the program be paused for longer with maxPauseMs (HEAPLINE_MAX_PAUSE=30s)"
                 : "Capture earlier") +
            ", or raise the limit.");
  }
  const uint64_t margin = memory->bytes - std::min(memory->bytes, needs_.reserveBytes);
  nextCheckMs_ = nowMs() + std::min(static_cast<double>(margin) / kMaxGrowthBytesPerMs,
                                    options_.memoryLimitBytes > 0 ? kLongestBetweenStatedChecksMs
                                                                  : kLongestBetweenChecksMs);
}

// The isolate's thread waits with a deadline of its own, so the pause ends within the budget even
// if the guard's thread never calls resume().
void MemoryGuard::pause() {
  pause_ = std::make_shared<Pause>();
  pause_->endsAtMs = nowMs() + pauseBudgetMs_;
  mailbox_.post([pause = pause_] {
    std::unique_lock lock(pause->mutex);
    pause->startedMs = nowMs();
    pause->ended.wait_for(lock,
                          std::chrono::duration<double, std::milli>(pause->endsAtMs - nowMs()),
                          [&] { return pause->isOver; });
  });
}

double MemoryGuard::resume() {
  if (!pause_) return 0;
  const std::scoped_lock lock(pause_->mutex);
  pause_->isOver = true;
  pause_->ended.notify_all();
  const double endMs = std::min(nowMs(), pause_->endsAtMs);
  return std::max(0.0, endMs - pause_->startedMs.value_or(endMs));
}

}  // namespace heapline

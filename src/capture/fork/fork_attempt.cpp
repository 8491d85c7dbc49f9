#include "capture/fork/fork_attempt.h"

#include "capture/fork/memory_guard.h"
#include "capture/fork/pool_parking.h"
#include "capture/isolate/isolate_state.h"

namespace heapline {
namespace {

constexpr double kParkingMs = 3000;
// How long to wait for the isolate's thread. It is short, because meanwhile V8's helper threads may
// be parked, and other processes may be waiting for their CaptureTurn.
constexpr double kForkingMs = 1000;

// Returns why there is no child, if another attempt is worth making. Empty if it has forked.
std::string start(ForkedChild& child, Mailbox& mailbox, const SnapshotOrder& order, Engine& engine,
                  double& pauseMs) {
  const char* blocked = "the thread was blocked in native code";
  std::optional<PoolParking> parking;
  if (engine.collects()) {
    // The parking is made on the isolate's thread, because V8's platform may be gone once that
    // thread has exited.
    if (!mailbox.call([&] { parking.emplace(*IsolateState::current().platform); }, kForkingMs))
      return blocked;
    if (!parking->waitUntilParked(kParkingMs)) return "V8's helper threads stayed busy";
  }
  const V8Pages pages;
  const auto fork = [&] {
    const double startedMs = nowMs();
    if (order.beforeFork) order.beforeFork();
    engine.prepare();
    child.start(pages, engine, [&](ByteSink& sink) { return engine.write(sink, pages.ranges()); });
    if (order.afterFork) order.afterFork(child.pid());
    pauseMs = std::max(pauseMs, nowMs() - startedMs);
  };
  return mailbox.call(fork, kForkingMs) ? "" : blocked;
}

ForkedChild::Ending supervise(ForkedChild& child, Mailbox& mailbox, const SnapshotOrder& order,
                              const Needs& needs, double& pauseMs) {
  MemoryGuard guard(mailbox, order.options, needs, order.options.maxPauseMs - pauseMs);
  ForkedChild::Ending ending = child.wait([&](int pid) {
    if (order.whileWaiting) order.whileWaiting();
    guard.check(pid);
  });
  // The guard's pause can follow that of the fork at once, so the two count as one.
  pauseMs += guard.resume();
  return ending;
}

}  // namespace

ForkedChild::Ending attemptFork(Mailbox& mailbox, const SnapshotOrder& order, Engine& engine,
                                const Destination& destination, const Needs& needs,
                                double& pauseMs) {
  ForkedChild child(destination);
  ForkedChild::Ending ending;
  try {
    ending.failure = start(child, mailbox, order, engine, pauseMs);
    if (ending.failure.empty() && order.occasion == Occasion::kExit)
      child.detach();
    else if (ending.failure.empty())
      ending = supervise(child, mailbox, order, needs, pauseMs);
  } catch (...) {
    engine.conclude(std::nullopt);
    throw;
  }
  engine.conclude(ending.failure.empty() ? std::optional(ending.result) : std::nullopt);
  return ending;
}

}  // namespace heapline

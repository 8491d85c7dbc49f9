// What a caller asks of a snapshot, and what it gets back.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "capture/snapshots/destination.h"

namespace heapline {

class KnownObjects;
struct HeapSummary;
namespace walker {
struct CensusOrder;
}

// docs/api.md explains each.
struct SnapshotOptions {
  bool forks = false;
  bool mayStop = false;  // If no process can be made, the walker may stop the program instead.
  std::string engine = "auto";
  bool keepIds = false;
  bool force = false;
  bool strings = false;  // For a census: it may have keys that are the program's data.
  double maxPauseMs = 0;
  uint64_t memoryLimitBytes = 0;                     // 0 for none.
  std::shared_ptr<const KnownObjects> knownObjects;  // For the walker.
  std::string whyUnproven;  // Why the walker is not to be trusted here, if so.
};

// Why the snapshot is taken, which decides what it may wait for. At the exit nobody waits for the
// child, which puts its file in place by itself.
enum class Occasion : uint8_t { kCall, kTrigger, kHeapLimit, kExit };

struct SnapshotOrder {
  Destination destination = {};
  SnapshotOptions options;
  std::optional<uint32_t> tracker = std::nullopt;  // A tracker's ticket, to write its timeline.
  Occasion occasion = Occasion::kCall;
  const walker::CensusOrder* census = nullptr;  // To write that in place of a snapshot.
  // These two run on the isolate's thread, at each attempt. Without a fork they come before and
  // after the writing, and `pid` is 0.
  std::function<void()> beforeFork = nullptr;
  std::function<void(int pid)> afterFork = nullptr;
  std::function<void()> whileWaiting = nullptr;  // For the child, which ends if this throws.
  // Runs in the child, if the walker has written a timeline.
  std::function<void(const HeapSummary&)> onWritten = nullptr;
};

struct SnapshotOutcome {
  std::string engine;
  std::string engineReason;  // Why `auto` did not use the walker, as the end of a sentence.
  double pauseMs = 0;        // The longest time that the isolate's thread stood still.
  int attempts = 0;
  bool hasForked = false;
};

}  // namespace heapline

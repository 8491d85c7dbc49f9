// Writes one isolate's snapshot or timeline to a file, inline or by a fork, from start to finish.
#pragma once

#include <optional>

#include "capture/destination.h"
#include "capture/mailbox.h"

namespace heapline {

struct SnapshotOrder {
  Destination destination;
  bool forks = false;
  bool keepIds = false;
  bool force = false;
  std::optional<uint32_t> tracker;  // A ticket, to write that timeline.
};

struct SnapshotOutcome {
  double pauseMs = 0;  // The longest time that the isolate's thread stood still.
  int attempts = 0;
};

// Blocks until the file is whole. On any thread but the isolate's own, the program goes on while a
// forked child writes.
SnapshotOutcome runSnapshotJob(Mailbox& mailbox, const SnapshotOrder& order);

// Runs a function on the isolate's thread. Throws CAPTURE_FAILED if that stays in native code.
void callPatiently(Mailbox& mailbox, const std::function<void()>& function);

}  // namespace heapline

// Writes one isolate's snapshot or timeline to a file: chooses the engine, and tries until it is
// whole.
#pragma once

#include "capture/mailbox.h"
#include "capture/snapshot_order.h"

namespace heapline {

// Blocks until the file is whole. On the capture queue's thread, the program goes on while a forked
// child writes. On the isolate's own, it stands still.
SnapshotOutcome runSnapshotJob(Mailbox& mailbox, const SnapshotOrder& order);

// Runs a function on the isolate's thread. Throws CAPTURE_FAILED if that stays in native code.
void callPatiently(Mailbox& mailbox, const std::function<void()>& function);

}  // namespace heapline

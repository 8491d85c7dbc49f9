// Writes one isolate's snapshot or timeline to a file: chooses the engine, and tries until it is
// whole.
#pragma once

#include "capture/isolate/mailbox.h"
#include "capture/snapshots/snapshot_order.h"

namespace heapline {

// A call blocks until the file is whole. On the capture queue's thread, the program goes on while a
// forked child writes. On the isolate's own, it stands still. After ThreadBlocked, call it again.
using SnapshotJob = std::function<SnapshotOutcome()>;

SnapshotJob makeSnapshotJob(std::shared_ptr<Mailbox> mailbox, SnapshotOrder order);

}  // namespace heapline

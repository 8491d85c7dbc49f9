// One attempt to write a snapshot in a forked child: has the isolate's thread fork, and watches the
// child and the free memory until the child ends. snapshot_job.cpp decides whether to try again.
#pragma once

#include "capture/fork/forked_child.h"
#include "capture/isolate/mailbox.h"
#include "capture/snapshots/engine.h"
#include "capture/snapshots/snapshot_order.h"

namespace heapline {

// Writes to `destination`, and not to the order's own. `pauseMs` is the job's longest pause so far,
// which this updates even if it throws. At Occasion::kExit it returns as soon as it has forked.
ForkedChild::Ending attemptFork(Mailbox& mailbox, const SnapshotOrder& order, Engine& engine,
                                const Destination& destination, const Needs& needs,
                                double& pauseMs);

}  // namespace heapline

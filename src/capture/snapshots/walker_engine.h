// Hands an isolate over to the walker in src/walker.
#pragma once

#include <memory>
#include <string>

#include "capture/isolate/mailbox.h"
#include "capture/snapshots/engine.h"
#include "capture/snapshots/snapshot_order.h"

namespace heapline {

// Why the walker cannot run in this process, as the end of a sentence. Empty if it can.
std::string whyNoWalker(const SnapshotOrder& order);

// Call it only if whyNoWalker() gives no reason. The order has to outlive the engine.
std::unique_ptr<Engine> makeWalkerEngine(Mailbox& mailbox, const SnapshotOrder& order);

}  // namespace heapline

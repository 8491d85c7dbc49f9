// Makes sure that attaching does not use up the `timeout` of a vm script.
//
// Node ends such a script by asking V8 to terminate it, once. If V8 is running other JavaScript in
// an interrupt just then, that is terminated instead, and the script runs on for ever. Node's own
// answer to SIGUSR1 runs JavaScript in an interrupt, and so does every message to the inspector.
#pragma once

#include <memory>

#include "capture/isolate/mailbox.h"

namespace heapline {

// For the next few seconds, terminates any script of that thread whose time is up. Linux only.
void enforceVmTimeouts(const std::shared_ptr<Mailbox>& mailbox);

}  // namespace heapline

// Captures that nobody in the program asked for: on a signal, a request, a threshold or the heap's
// limit. No JavaScript takes part, since the program may be stuck or dying.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "capture/isolate/mailbox.h"
#include "capture/recorders/tracker.h"
#include "capture/snapshots/snapshot_order.h"
#include "core/system/capture_folder.h"

namespace heapline {

struct CaptureRequest {
  std::string kind;  // "snapshot", "profile" or "timeline".
  double durationMs = 0;
  bool strings = false;  // It asks for a file that is not redacted.
  int into = 0;  // A process whose working directory is to get the file. 0 for the usual folder.
};

// A process's socket is named by its id and the suffix, which tells containers apart.
struct SocketPlace {
  std::string folder;
  std::string suffix;
};

struct OnDemandSettings {
  CaptureFolder folder;  // Its path is empty if the working directory has been deleted.
  CaptureRequest onSignal;
  int signal = 0;  // 0 for none.
  SnapshotOptions snapshot;
  bool gzip = false;
  Tracker::Stacks stacks = Tracker::Stacks::kNone;
  bool onOom = false;
  uint64_t heapThresholdBytes = 0;  // 0 for none.
  uint64_t rssThresholdBytes = 0;
  bool strings = false;         // Its files are not redacted.
  bool refusesStrings = false;  // Not even if a request asks for that.
  std::string ownFolder;
  SocketPlace socketPlace;
  bool isAttached = false;  // Armed from outside, and not by the program.
  uint64_t heapLimitBytes = 0;
};

struct ArmedThread {
  std::shared_ptr<Mailbox> mailbox;
  uint32_t threadId = 0;
  OnDemandSettings settings;
};

using SharedThread = std::shared_ptr<const ArmedThread>;

struct CaptureResult {
  uint32_t threadId = 0;
  std::string file;
  std::string engine;  // These two are as in SnapshotOutcome, and empty for a profile.
  std::string engineReason;
  std::vector<std::string> deleted;  // Older captures, to keep within the folder's caps.
  std::string errorCode;             // Empty if there is a file.
  std::string message;
};

using WhenCaptured = std::function<void(const std::vector<CaptureResult>&)>;

// Both say on stderr where each file is or why there is none, and prune the folder.

// Snapshots go one after the other, and recordings side by side. `done` runs on the queue's thread.
void queueCaptures(std::vector<SharedThread> threads, const CaptureRequest& request,
                   const std::string& trigger, const WhenCaptured& done);
// On the isolate's thread, which stands still until the file is there or has failed.
void captureAtHeapLimit(const SharedThread& thread);

}  // namespace heapline

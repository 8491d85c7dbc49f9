// Captures that nobody in the program asked for: on a signal, a request, a threshold or the heap's
// limit. No JavaScript takes part, since the program may be stuck or dying.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "capture/destination.h"
#include "capture/mailbox.h"
#include "core/system/capture_folder.h"

namespace heapline {

struct CaptureRequest {
  std::string kind;  // "snapshot", "profile" or "timeline".
  double durationMs = 0;
};

struct OnDemandSettings {
  CaptureFolder folder;
  CaptureRequest onSignal;
  int signal = 0;  // 0 for none.
  bool forks = false;
  bool gzip = false;
  bool keepIds = false;
  bool force = false;
  bool stacks = false;
  bool onOom = false;
  uint64_t heapThresholdBytes = 0;  // 0 for none.
  uint64_t rssThresholdBytes = 0;
  std::shared_ptr<const KnownCode> knownCode;  // See Destination.
  std::string ownFolder;
  std::string socketFolder;
};

struct ArmedThread {
  std::shared_ptr<Mailbox> mailbox;
  uint32_t threadId = 0;
  OnDemandSettings settings;
};

struct CaptureResult {
  uint32_t threadId = 0;
  std::string file;
  std::string errorCode;  // Empty if there is a file.
  std::string message;
};

// Blocks until the file is there or has failed. Says which in one line on stderr, and prunes.
CaptureResult captureOnDemand(const ArmedThread& thread, const CaptureRequest& request,
                              const std::string& trigger);

}  // namespace heapline

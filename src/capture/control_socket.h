// How `heapline capture` reaches an armed process: a local socket named after the process, in a
// folder that only its user can enter. It takes one line, "KIND MILLISECONDS", and answers in JSON.
// Unlike a signal, it cannot harm a process that is not armed. Windows has none.
#pragma once

#include <functional>
#include <string>

#include "capture/on_demand.h"

namespace heapline {

using RequestHandler = std::function<std::string(const CaptureRequest&)>;

// Serves on a thread of its own until the process ends. Returns why not, if it cannot.
std::string serveRequests(const std::string& folder, const RequestHandler& handler);

// Passes a request to another process if it is armed, and does not wait.
void forwardRequest(const std::string& folder, int pid, const CaptureRequest& request);

}  // namespace heapline

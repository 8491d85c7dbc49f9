// How `heapline capture` reaches an armed process: a local socket named after the process, in a
// folder that only its user can enter. It takes one line, "KIND MILLISECONDS", and answers in JSON.
// Unlike a signal, it cannot harm a process that is not armed. Windows has none.
#pragma once

#include <uv.h>

#include <functional>
#include <string>

#include "capture/on_demand.h"

namespace heapline {

// The handler runs on the loop's thread, and has to reply once, on that same thread.
using Reply = std::function<void(std::string)>;
using RequestHandler = std::function<void(const CaptureRequest&, Reply)>;

// Serves on that loop until the process ends. Returns why not, if it cannot.
std::string serveRequests(uv_loop_t* loop, const std::string& folder, RequestHandler handler);

// Passes a request to another process if it is armed, and does not wait.
void forwardRequest(const std::string& folder, int pid, const CaptureRequest& request);

}  // namespace heapline

// How commands reach an armed process: a local socket named after the process, in a folder that
// only its user can enter. A connection takes one line, "VERB NUMBER", and answers in JSON. A third
// word, "strings", asks for an answer or a file that has the program's data. dispatcher.cpp has the
// verbs. Unlike a signal, it cannot harm a process that is not armed. Windows has none.
#pragma once

#include <uv.h>

#include <functional>
#include <string>

#include "capture/triggers/on_demand.h"

namespace heapline {

struct ControlRequest {
  std::string verb;
  double number = 0;
  bool strings = false;
};

// With `onHangUp`, the connection stays open after the answer, until the other side closes it.
using Reply = std::function<void(std::string answer, std::function<void()> onHangUp)>;
// A handler runs on the loop's thread, and has to reply exactly once, on that same thread.
using RequestHandler = std::function<void(const ControlRequest&, Reply)>;

// Serves on that loop until the process ends. Returns why not, if it cannot.
std::string serveRequests(uv_loop_t* loop, const SocketPlace& place, RequestHandler handler);

// Passes a request to another process if it is armed, and does not wait.
void forwardRequest(const SocketPlace& place, int pid, const CaptureRequest& request);

}  // namespace heapline

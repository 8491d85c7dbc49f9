// How commands reach an armed process: a local socket named after the process, in a folder that
// only its user can enter. Where that folder cannot be had, as under a read-only root, Linux has an
// abstract socket of that name, which hangs up on all users but the process's own and root.
//
// A connection takes one line, "VERB NUMBER", and answers in JSON. dispatcher.cpp has the verbs.
// "strings" after them asks for an answer or a file that has the program's data, and "into PID" for
// a file in that process's working directory. Unlike a signal, a request cannot harm a process that
// is not armed. Windows has no such socket.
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
  int into = 0;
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

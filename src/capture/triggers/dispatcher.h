// Turns signals, requests and the RSS threshold into captures of the process's armed threads.
//
// libuv passes a signal to every loop that listens, so the application's handlers work as before,
// and ours does not wait for the application's loop.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "capture/looks/observation.h"
#include "capture/triggers/control_socket.h"
#include "capture/triggers/listening_thread.h"
#include "capture/triggers/on_demand.h"

namespace heapline {

class Dispatcher {
 public:
  // One per process, and never destroyed. The first call starts both of heapline's threads, and
  // throws CAPTURE_FAILED if it cannot.
  static Dispatcher& instance();

  // Waits until the listening thread has taken the settings, so that a signal sent right after
  // arming finds its handler. Returns why `heapline capture` cannot reach this process, or an empty
  // text if it can.
  std::string add(const SharedThread& thread);
  void remove(const SharedThread& thread);
  // The cluster's workers, which are captured along with their primary.
  void setFollowers(std::vector<int> pids);

 private:
  Dispatcher();

  // These run on the listening thread, which alone touches the members.
  void listen();
  void onSignal(int signal);
  void checkRss();
  void onRequest(const ControlRequest& request, const Reply& reply);
  void observe(bool strings, const Reply& reply);
  void capture(std::vector<SharedThread> threads, const CaptureRequest& request,
               const char* trigger, const WhenCaptured& done = nullptr);

  ListeningThread listener_;
  std::optional<std::string> socketProblem_;  // Nothing until the first thread is armed.
  std::vector<SharedThread> threads_;
  std::vector<int> followers_;
  std::optional<Observation> observation_;
  std::set<const ArmedThread*> overRss_;
  int running_ = 0;
  double quietUntilMs_ = 0;
  uv_timer_t rssTimer_{};
  std::map<int, uv_signal_t> signals_;
};

}  // namespace heapline

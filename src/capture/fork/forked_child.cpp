#include "capture/fork/forked_child.h"

#include "core/base/error.h"

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <thread>

#include "capture/fork/capture_queue.h"
#include "capture/recorders/memory.h"
#include "core/system/descriptors.h"
#include "walker/failed_check.h"

namespace heapline {
namespace {

constexpr double kStuckAfterMs = 2000;
constexpr double kGiveUpAfterMs = 3600 * 1000;
constexpr auto kWatchEvery = std::chrono::milliseconds(2);
constexpr unsigned kOrphanCheckSeconds = 30;
constexpr double kLongestLetGoMs = 250;
constexpr auto kAskToLetGoEvery = std::chrono::microseconds(50);

const char* fileToAbandon = nullptr;

void abandon(int /*signal*/) {
  unlink(fileToAbandon);
  _exit(1);
}

// Normally the parent kills a stuck child. In case the parent has gone, this handler of SIGALRM
// ends a child that has used less than a millisecond of processor time since the last alarm.
void checkOwnProgress(int signal) {
  static clock_t before = 0;
  const clock_t now = clock();
  if (now - std::exchange(before, now) < CLOCKS_PER_SEC / 1000) abandon(signal);
  alarm(kOrphanCheckSeconds);
}

void handleOwnSignals() {
  sigset_t handled;
  sigemptyset(&handled);
  const auto handle = [&](int signal, void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
    sigaddset(&handled, signal);
  };
  for (const int signal :
       {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT})
    handle(signal, abandon);
  handle(SIGALRM, checkOwnProgress);
  alarm(kOrphanCheckSeconds);
  sigprocmask(SIG_UNBLOCK, &handled, nullptr);
}

struct Activity {
  char state = 'R';
  uint64_t cpuTicks = 0;
};

Activity readActivity(int pid) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  Activity activity;
  fields >> activity.state;
  std::string skipped;
  for (int field = 4; field < 14; field++) fields >> skipped;
  uint64_t system = 0;
  fields >> activity.cpuTicks >> system;
  activity.cpuTicks += system;
  return activity;
}

}  // namespace

struct ForkedChild::Report {
  enum class State : uint8_t { kWorking, kWritten, kOutOfMemory, kFailed };
  std::atomic<State> state;
  std::atomic<bool> hasLetGo;  // Of the parent's descriptors.
  bool result;
  const char* errorCode;  // A literal, so it has the same address in parent and child.
  std::array<char, 2048> message;
};

ForkedChild::ForkedChild(const Destination& destination)
    : sink_(openDestination(destination, &temporaryFile_, &descriptor_)),
      shared_(sizeof(Report)),
      report_(new (shared_.data()) Report()) {}

void ForkedChild::start(const V8Pages& pages, const Engine& engine, const Work& work) {
  // The parent's handlers must not run in the child: they would write to the parent's loop.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = pages.forkWithThem();
  if (pid_ == 0) beChild(engine, work);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid_ > 0) {
    // The program must not go on while the child has its ports.
    for (const double startedMs = nowMs();
         !report_->hasLetGo && nowMs() < startedMs + kLongestLetGoMs;)
      std::this_thread::sleep_for(kAskToLetGoEvery);
    return;
  }
  throw NoProcess("fork", {error, std::generic_category()});
}

void ForkedChild::beChild(const Engine& engine, const Work& work) {
  // A collection makes libuv wake an event loop.
  dropDescriptorsBut(descriptor_, engine.collects());
  report_->hasLetGo = true;
  fileToAbandon = temporaryFile_.c_str();
  handleOwnSignals();
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  if (engine.niceness() > 0 && !areSystemCallsFiltered())
    setpriority(PRIO_PROCESS, 0, std::max(engine.niceness(), getpriority(PRIO_PROCESS, 0)));
  prctl(PR_SET_NAME, "heapline-child");

  using State = Report::State;
  const auto fail = [&](State state, const char* code, const char* message) {
    report_->errorCode = code;
    std::strncpy(report_->message.data(), message, report_->message.size() - 1);
    report_->state = state;
    abandon(0);
  };
  try {
    report_->result = work(*sink_);
    report_->state = State::kWritten;
  } catch (const Error& error) {
    fail(State::kFailed, error.code(), error.what());
  } catch (const std::bad_alloc&) {
    fail(State::kOutOfMemory, "", "");
  } catch (const std::exception& error) {
    fail(State::kFailed, "CAPTURE_FAILED", error.what());
  }
  _exit(0);  // No exit handler of the parent's may run.
}

ForkedChild::Ending ForkedChild::wait(const std::function<void(int)>& supervise) {
  std::exception_ptr supervisorError;
  const double startedMs = nowMs();
  double activeMs = startedMs;
  Activity last;
  bool isStuck = false;
  int status = 0;
  // A slow child is running, waiting for a core, or waiting for the disk. A stuck one sleeps on a
  // lock that another thread of the parent held at the fork, and nothing will ever wake it.
  for (int ended = 0;
       (ended = waitpid(pid_, &status, WNOHANG)) == 0 || (ended < 0 && errno == EINTR);) {
    const Activity now = readActivity(pid_);
    if (now.state == 'R' || now.state == 'D' || now.cpuTicks != std::exchange(last, now).cpuTicks)
      activeMs = nowMs();
    isStuck = isStuck || nowMs() - activeMs > kStuckAfterMs || nowMs() - startedMs > kGiveUpAfterMs;
    try {
      if (!supervisorError) supervise(pid_);
    } catch (...) {
      supervisorError = std::current_exception();
    }
    if (isStuck || supervisorError) kill(pid_, SIGKILL);
    std::this_thread::sleep_for(kWatchEvery);
  }
  using State = Report::State;
  const State state = report_->state;
  if (state == State::kWritten) return {.result = report_->result};
  if (supervisorError) std::rethrow_exception(supervisorError);
  if (state == State::kFailed) {
    if (std::string_view(report_->errorCode) == walker::kFailedCheck)
      return Ending::ofFailedCheck(report_->message.data());
    throw Error(report_->errorCode, report_->message.data());
  }
  if (isStuck) return {"the child was stuck"};
  if (state == State::kOutOfMemory || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)) {
    throw Error("CAPTURE_FAILED",
                "The child that was writing the snapshot was killed, most likely for lack of "
                "memory. This process is unharmed. Capture earlier, or with more memory free.");
  }
  return {.failure = "the child crashed, ran out of time or was told to end", .isOwnFault = true};
}

}  // namespace heapline

#else

namespace heapline {

ForkedChild::ForkedChild(const Destination&) : shared_(0) {}
void ForkedChild::start(const V8Pages&, const Engine&, const Work&) {}
ForkedChild::Ending ForkedChild::wait(const std::function<void(int)>&) { return {}; }

}  // namespace heapline

#endif

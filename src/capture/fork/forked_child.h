// A copy of this process that writes one file and ends. Only Linux has it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <tuple>

#include "capture/fork/v8_pages.h"
#include "capture/snapshots/destination.h"
#include "capture/snapshots/engine.h"
#include "core/system/shared_memory.h"

namespace heapline {

#ifdef __linux__
constexpr bool kCanFork = true;
#else
constexpr bool kCanFork = false;
#endif

class ForkedChild {
 public:
  // Runs in the child. What it returns comes back in Ending::result.
  using Work = std::function<bool(ByteSink&)>;

  struct Ending {
    // Empty if the file is whole. Otherwise, why it is not: another attempt may succeed.
    std::string failure;
    bool isOwnFault = false;  // It crashed, was told to end, or its work failed a check.
    bool result = false;

    static Ending ofFailedCheck(const std::string& finding) {
      return {.failure = "a check found that " + finding, .isOwnFault = true};
    }
  };

  // Opens the file.
  explicit ForkedChild(const Destination& destination);
  ForkedChild(const ForkedChild&) = delete;
  ForkedChild& operator=(const ForkedChild&) = delete;

  // Forks, on the isolate's thread.
  void start(const V8Pages& pages, const Engine& engine, const Work& work);

  // Watches the child from any thread until it ends or is stuck, and reaps it. Throws what the work
  // threw, and CAPTURE_FAILED where another attempt would do no better. `supervise` is called every
  // few milliseconds. If it throws, the child is killed, and the exception is passed on.
  Ending wait(const std::function<void(int pid)>& supervise);
  // In place of wait(), for a process that is about to end. It leaks the parent's copy of the sink,
  // whose destructor would remove the file that the child is writing.
  void detach() { std::ignore = sink_.release(); }

  [[nodiscard]] int pid() const { return pid_; }

 private:
  struct Report;
  [[noreturn]] void beChild(const Engine& engine, const Work& work);

  std::string temporaryFile_;
  int descriptor_ = -1;
  std::unique_ptr<ByteSink> sink_;  // The parent's copy only cleans up after a child that failed.
  SharedMemory shared_;
  Report* report_ = nullptr;
  int pid_ = -1;
};

}  // namespace heapline

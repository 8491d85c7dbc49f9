// A copy of this process that writes one file and ends. Only Linux has it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <tuple>

#include "capture/destination.h"
#include "capture/v8_pages.h"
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
    std::string failure;      // Empty if the file is whole. Otherwise another try may well succeed.
    bool isOwnFault = false;  // It crashed, or its work failed a check.
    bool result = false;
  };

  // Opens the file.
  explicit ForkedChild(const Destination& destination);
  ForkedChild(const ForkedChild&) = delete;
  ForkedChild& operator=(const ForkedChild&) = delete;

  // Forks, on the isolate's thread.
  void start(const V8Pages& pages, int niceness, const Work& work);

  // Watches the child from any thread until it ends or is stuck, and reaps it. Throws what the work
  // threw, and CAPTURE_FAILED where another try would do no better. If `supervise` throws, the
  // child is killed first.
  Ending wait(const std::function<void(int pid)>& supervise);
  // In place of wait(), for a process that is about to end.
  void detach() { std::ignore = sink_.release(); }

  [[nodiscard]] int pid() const { return pid_; }

 private:
  struct Report;
  [[noreturn]] void beChild(int niceness, const Work& work);

  std::string temporaryFile_;
  int descriptor_ = -1;
  std::unique_ptr<ByteSink> sink_;  // The parent's copy only cleans up after a child that failed.
  SharedMemory shared_;
  Report* report_ = nullptr;
  int pid_ = -1;
};

}  // namespace heapline

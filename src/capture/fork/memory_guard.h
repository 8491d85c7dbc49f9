// Watches free memory while a child writes. No estimate can cover the pages that the kernel copies
// because the program goes on writing to them. When memory runs short, the guard pauses the program
// for as long as maxPauseMs allows, and otherwise gives the capture up.
#pragma once

#include <memory>

#include "capture/fork/headroom.h"
#include "capture/isolate/mailbox.h"

namespace heapline {

class MemoryGuard {
 public:
  // `pauseBudgetMs` is what the fork has left of maxPauseMs.
  MemoryGuard(Mailbox& mailbox, const SnapshotOptions& options, const Needs& needs,
              double pauseBudgetMs);
  MemoryGuard(const MemoryGuard&) = delete;
  MemoryGuard& operator=(const MemoryGuard&) = delete;
  ~MemoryGuard() { resume(); }

  // Call it every millisecond or two. Throws NO_HEADROOM.
  void check(int child);
  // Lets the program go on, and returns how long it has stood still.
  double resume();

 private:
  struct Pause;
  void pause();

  Mailbox& mailbox_;
  const SnapshotOptions& options_;
  Needs needs_;
  double pauseBudgetMs_;
  double nextCheckMs_ = 0;
  std::shared_ptr<Pause> pause_;
};

}  // namespace heapline

// V8 keeps its pages from children (MADV_DONTFORK), so that spawning is quick. This lends them for
// one fork. Only Linux has it.
#pragma once

#include <vector>

#include "core/system/mappings.h"

namespace heapline {

class V8Pages {
 public:
  // Lists them, which walks every page table. So do it while the program runs, on another thread.
  V8Pages();

  // As fork(2).
  [[nodiscard]] int forkWithThem() const;

  // Those that existed then. None under gVisor, which honours the advice but does not show it.
  [[nodiscard]] const std::vector<AddressRange>& ranges() const { return ranges_; }

 private:
  std::vector<AddressRange> ranges_;
  std::vector<AddressRange> betweenFiles_;
};

}  // namespace heapline

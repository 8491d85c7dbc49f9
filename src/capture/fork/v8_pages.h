// V8 marks its pages with MADV_DONTFORK, so that spawning is quick, and a child would have no heap.
// This takes the mark off for one fork. Only Linux has it.
#pragma once

#include <vector>

#include "core/system/address_range.h"

namespace heapline {

class V8Pages {
 public:
  // Lists them, which walks every page table. So do it while the program runs, on another thread.
  V8Pages();

  // As fork(2).
  [[nodiscard]] int forkWithThem() const;

  // V8's pages at the time of the listing. None under gVisor, which honours the advice but does not
  // show it.
  [[nodiscard]] const std::vector<AddressRange>& ranges() const { return ranges_; }

 private:
  std::vector<AddressRange> ranges_;
  std::vector<AddressRange> betweenFiles_;
};

}  // namespace heapline

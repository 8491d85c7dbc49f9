// The memory that the walker may read. Make it just before the walk, since other threads map and
// unmap right up to then. fault_guard.h looks after what is unmapped later.
#pragma once

#include <vector>

#include "walker/layout/words.h"

namespace heapline::walker {

class AddressSpace {
 public:
  AddressSpace();

  // Each is O(log mappings).
  [[nodiscard]] bool canRead(Address start, size_t bytes = kWordBytes) const;
  [[nodiscard]] bool isInFile(Address address) const;

 private:
  std::vector<AddressRange> readable_;
  std::vector<AddressRange> files_;
};

}  // namespace heapline::walker

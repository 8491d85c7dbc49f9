// The resources other than memory that this process has, and can run out of. All zero except on
// Linux.
#pragma once

#include <cstdint>

namespace heapline {

struct OpenResources {
  uint64_t files = 0;  // Descriptors of any kind but sockets.
  uint64_t sockets = 0;
  uint64_t threads = 0;
  uint64_t children = 0;
  uint64_t descriptorLimit = 0;
};

// Takes time in proportion to the descriptors and the threads.
OpenResources countOpenResources();

// The share of the memory mappings that the kernel allows a process, from 0 to 1. It takes a
// millisecond for each thousand of them.
double usedShareOfMappings();

}  // namespace heapline

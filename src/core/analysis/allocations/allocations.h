// Which functions and stacks made the objects that are still alive.
#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/allocations/timeline.h"

namespace heapline {

// `call` is a position in the graph's traces. For kNone, which callOf() gives for an object without
// a stack, the stack is empty.
Stack stackOfCall(const HeapGraph& graph, uint32_t call);
uint32_t callOf(const HeapGraph& graph, Node node);

// The function that each call's allocations are charged to: the innermost one that the program or
// a package defines, because `Array.prototype.push` or `Buffer.alloc` tells nobody where to look.
// Failing that, it is Node's innermost. Holds kNone for heapline's own scripts, in `ownFolder`.
// Throws NO_STACKS.
std::vector<uint32_t> chargedFrames(const HeapGraph& graph, std::string_view ownFolder);

// What each node adds to the total of its stack. Where stacks are sampled, the call's own figures
// are shared out among its samples: only they know the size of a block of several objects, which
// optimized code allocates as one. Buffers' contents then count for nothing, since one chance hit
// would multiply them.
class StackShares {
 public:
  struct Share {
    uint64_t count = 0;
    uint64_t bytes = 0;
  };

  explicit StackShares(const HeapGraph& graph);
  // `origin` is as BirthFilter gives it.
  [[nodiscard]] Share of(Node node, Node origin) const;

 private:
  [[nodiscard]] double weightOf(Node sampled) const;

  const HeapGraph& graph_;
  std::vector<double> weightOfCall_;
};

struct Survivors {
  Stack stack;
  uint64_t liveBytes = 0;  // With the contents of Buffers.
  uint64_t liveCount = 0;
};

enum class GroupBy : bool { kFunction, kStack };

// Largest first. Grouped by function, each stack has that one frame.
std::vector<Survivors> rankAllocations(const HeapGraph& graph, const BirthFilter& filter,
                                       GroupBy grouping, std::string_view ownFolder, size_t limit);

}  // namespace heapline

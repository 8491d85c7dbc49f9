// The class table, and the objects behind a row of it or behind a function.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/heap.h"

namespace heapline {

struct ClassTotal {
  ClassId id = 0;
  uint64_t count = 0;
  uint64_t selfBytes = 0;
  uint64_t retainedBytes = 0;  // Members inside other members count once.
  int32_t distance = 0;        // The least.
  Node example = kNone;
};

// By retained size, largest first. Objects without a size are left out. O(nodes).
std::vector<ClassTotal> totalByClass(const Heap& heap, const BirthFilter& filter,
                                     const Progress& progress);

struct InstanceQuery {
  std::optional<std::string> classKey;
  std::optional<std::vector<uint32_t>> frames;  // Positions in the graph's traces.
  std::optional<TimeRange> range;
  size_t limit = 0;
};

// By retained size, largest first. Throws NO_SUCH_CLASS.
std::vector<Node> findInstances(const Heap& heap, const InstanceQuery& query,
                                const Progress& progress);

// Keeps the `limit` that retain most, in that order.
void keepLargest(const Heap& heap, std::vector<Node>& nodes, size_t limit);

}  // namespace heapline

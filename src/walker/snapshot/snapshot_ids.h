// The ids of a snapshot's objects, by which DevTools compares two files. V8's own would slow the
// program for good, and addresses change with each collection. So an id is a hash of the object's
// path, which is the same in the next file unless the program has moved the object.
#pragma once

#include "walker/graph/graph_view.h"

namespace heapline::walker {

struct IdOrder {
  // The ids beyond those of paths. An object gets one if it has no path, or that of another.
  static constexpr uint32_t kSpareIds = (1U << 29U) - 1;
  static constexpr uint64_t kBytesPerObject = 5;

  bool followsPaths = false;  // Otherwise every id is a spare one, and none takes any memory.
  uint32_t firstSpare = 0;    // No recent file of this process has used those from here on.
  // For a redacted file, whose ids would otherwise give away the keys on their paths.
  const Pseudonyms* secret = nullptr;
};

class SnapshotIds {
 public:
  SnapshotIds(GraphView& graph, const IdOrder& order);
  // With a number for each node.
  explicit SnapshotIds(Column<uint32_t> numbers) : numbers_(std::move(numbers)) {}

  // Odd, as in V8. The even number after it is free for what the object has outside the heap.
  [[nodiscard]] uint64_t of(Node node) const {
    if (node < kFirstHeapNode) return idOf(node);
    return idOf(numbers_.empty() ? spare(node) : numbers_[node]);
  }

 private:
  [[nodiscard]] uint32_t spare(uint32_t count) const;
  void replaceRepeats();

  uint32_t firstSpare_ = 0;
  Column<uint32_t> numbers_;
};

}  // namespace heapline::walker

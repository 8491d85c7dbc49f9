// Finds the holder of a heap of objects: the container that they are in, or the head of the chain
// that they form. It is the thing that a programmer would have to empty.
#pragma once

#include <string>

#include "core/analysis/paths.h"

namespace heapline {

// A spot in an object that refers to another: all its entries, or one field.
struct Slot {
  Node owner;
  // kEntryHash for the entries. The two ends of a linked list count as one field.
  uint64_t field;
};

Slot slotOf(const HeapPaths& paths, Node node);

// The bytes in question that hang from each node of the path tree.
class Weights {
 public:
  // `own` has each node's own bytes.
  Weights(const PathTree& tree, Column<uint64_t> own);

  [[nodiscard]] uint64_t below(Node node) const { return below_[node]; }
  // The child that carries nearly all of the node's weight, or kNone if it is spread out.
  [[nodiscard]] Node mainChild(Node node) const;
  [[nodiscard]] Node heaviestChild(Node node) const {
    return heaviest_[node] == kRoot ? kNone : heaviest_[node];
  }

 private:
  Column<uint64_t> below_;
  Column<Node> heaviest_;
};

struct Holder {
  Node node;
  bool isChain;
};

// From `start`, climbs to the head of a chain that it is part of. Otherwise it follows the weight
// down to where it spreads out, but no further than `start` unless `descends`.
Holder findHolder(const HeapPaths& paths, const Weights& weights, Node start, bool descends);

// The script of the nearest class or function on the path, which tells whose holder it is.
std::string scriptOfHolder(const HeapPaths& paths, Node node);

}  // namespace heapline

// Finds the holder of many objects: the container that they are in, or the head of the chain that
// they form. It is the thing that a programmer would have to empty.
#pragma once

#include <string>

#include "core/analysis/paths/paths.h"

namespace heapline {

// The part of an object that refers to another: all its entries taken together, or one field.
struct Slot {
  Node owner;
  // A hash of the field's name, or kEntryHash for the entries. For a field that leads to a link of
  // a list it is a hash of the link's class, so that `head` and `tail` count as one field.
  uint64_t field;
};

Slot slotOf(const HeapPaths& paths, Node node);

// For each node, the sum of some bytes over its subtree in the path tree. The caller chooses which
// bytes count: all, or only those that were born or have died.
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
  Node farLink = kNone;  // Of a chain. The path to it shows the link that repeats.
};

// If `start` is part of a chain, or most of its weight hangs from one, returns the chain's head.
// Otherwise it returns `start`, or with `descends` the node below it at which the weight spreads
// out.
Holder findHolder(const HeapPaths& paths, const Weights& weights, Node start, bool descends);

// The script of the nearest class or function on the path, which tells whose holder it is.
std::string scriptOfHolder(const HeapPaths& paths, Node node);

}  // namespace heapline

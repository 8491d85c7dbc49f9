// Paths for people to read. A linked list makes a path as long as itself, so repeats are folded.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/analysis/heap.h"
#include "core/analysis/paths/links.h"
#include "core/analysis/paths/variables.h"

namespace heapline {

// A heap, seen along one tree of paths.
struct HeapPaths {
  const Heap& heap;
  const HeapGraph& graph;
  const PathTree& tree;

  HeapPaths(const Heap& ownHeap, const PathTree& ownTree)
      : heap(ownHeap), graph(ownHeap.graph), tree(ownTree) {}

  [[nodiscard]] Link linkInto(Node node) const {
    return tree.via[node] == kNone ? Link{Link::Kind::kInternal, {}}
                                   : describeLink(graph, tree.parent[node], tree.via[node]);
  }
  // The node itself, or the object whose storage it is.
  [[nodiscard]] Node ownerOf(Node node) const;
};

// The steps from `first` repeat, `period` at a time, `times` times in all.
struct Repeat {
  size_t first;
  size_t period;
  size_t times;
  [[nodiscard]] size_t end() const { return first + period * times; }
};

// In order, without overlaps. O(length).
std::vector<Repeat> findRepeats(const HeapPaths& paths, std::span<const Node> path,
                                size_t minTimes);

struct Step {
  Node node;
  std::string edge;
  std::optional<EdgeType> edgeType;  // None on the first step.
  // On the last step of a stretch that stands for several: how many steps it has, and how often it
  // occurs. The nodes shown are those of its last occurrence.
  size_t period = 0;
  size_t times = 0;
  size_t skipped = 0;  // Steps left out before this one.
  bool isKey = false;  // The edge is named by a dictionary's key, which is data and not code.
  std::optional<VariableHint> variable = std::nullopt;
};

constexpr size_t kMaxSteps = 30;

// The root's child first and `node` last, in at most kMaxSteps.
std::vector<Step> foldedPath(const HeapPaths& paths, Node node);

// The part of the node's path that starts at the ancestor, with nothing left out.
std::vector<Step> stepsBetween(const HeapPaths& paths, Node ancestor, Node node);

// The running functions in whose frames an object is, innermost first. The stack's edges are in the
// order of its slots, and a frame ends with its function and its scope.
std::vector<Frame> functionsHolding(const Heap& heap, Node stack, Node node);

// An edge as a Step names it.
std::string edgeLabel(const Heap& heap, Node source, Edge edge);

}  // namespace heapline

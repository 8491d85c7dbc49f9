// One object's retainers, children and dominators.
#pragma once

#include <vector>

#include "core/analysis/paths/paths.h"

namespace heapline {

struct Neighbour {
  Node node;
  Node source;  // Of the edge: the neighbour or the object asked about.
  Edge edge;
};

// The most readable first, and weak references last. O(edges): a scan costs milliseconds, and an
// index would cost as much memory as the edges themselves.
std::vector<Neighbour> findRetainers(const HeapPaths& paths, Node node, size_t limit);

// By retained size, largest first.
std::vector<Neighbour> findChildren(const Heap& heap, Node node, size_t limit);

// The nearest first, ending with the root.
std::vector<Node> findDominators(const Heap& heap, Node node, size_t limit);

}  // namespace heapline

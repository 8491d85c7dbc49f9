// The dominator tree: an object's dominator is the nearest one that every path to it goes through,
// so whatever it dominates would be freed with it.
#pragma once

#include "core/graph/edge_rules.h"

namespace heapline {

struct DominatorTree {
  Column<Node> parent;  // kRoot for the root itself, and for objects that nothing retains.
  Column<Node> order;   // Every node, each after its dominator.
};

// Lengauer and Tarjan's algorithm with path compression: O(edges × log nodes) on any graph. The
// shorter Semi-NCA is quadratic on a long list whose items are also in a table, as in an LRU cache.
DominatorTree computeDominators(const HeapGraph& graph, const WeakMapPairs& pairs,
                                Progress& progress);

Column<uint64_t> computeRetainedSizes(const DominatorTree& tree, const SizeColumn& shallowSizes);

}  // namespace heapline

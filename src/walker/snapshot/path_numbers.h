// Gives each object a number that follows from its shortest path, and from nothing else.
// O(references), and a little over 4 bytes for each object.
#pragma once

#include "walker/graph/graph_view.h"

namespace heapline::walker {

constexpr uint32_t kEndOfPathNumbers = 3U << 29U;

// By node. They are above those of the roots, or 0 for no path, and a few are repeated by chance.
Column<uint32_t> numberByPaths(GraphView& graph, const Pseudonyms* secret);

}  // namespace heapline::walker

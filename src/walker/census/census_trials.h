// A census lacks the edges that a cut needs, and the process may be gone when it is read. So the
// claims that a report is likely to make are tried as it is taken, on V8's own memory.
#pragma once

#include "core/analysis/heap.h"
#include "walker/census/census_names.h"
#include "walker/census/holder_tree.h"

namespace heapline::walker {

// `objectOfNode` has the tree's node for each of the census's, or kNone for a total or a label.
std::vector<Trial> tryCensus(const Heap& census, std::span<const Node> objectOfNode,
                             GraphView& graph, const HolderTree& tree, const CensusNames& names,
                             const CensusOrder& order);

}  // namespace heapline::walker

// Counts the classes of all that hangs from some holders. Samples cannot tell that, since optimized
// code allocates several objects as one.
#pragma once

#include "walker/census/census_names.h"
#include "walker/census/live_graph.h"

namespace heapline::walker {

// One list for each of at most kMaxCuts holders, largest first. The last row is of all the rest.
std::vector<std::vector<Trial::Class>> countClassesBelow(std::span<const Node> holders,
                                                         LiveGraph& live, GraphView& graph,
                                                         const CensusNames& names);

}  // namespace heapline::walker

// Each object's distance from the program's roots, as DevTools counts it. O(edges).
#pragma once

#include "core/graph/edge_rules.h"

namespace heapline {

constexpr int32_t kUnreachable = -5;
// Added for objects that only V8's and Node's own roots lead to.
constexpr int32_t kSystemDistance = 100'000'000;

Column<int32_t> computeDistances(const HeapGraph& graph, const WeakMapPairs& pairs,
                                 const Progress& progress);

}  // namespace heapline

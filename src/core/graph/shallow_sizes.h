// Shallow sizes as DevTools shows them: storage that only one object uses, such as an array's
// elements or a Map's table, counts as part of that object. O(edges).
#pragma once

#include "core/base/progress.h"
#include "core/graph/heap_graph.h"

namespace heapline {

SizeColumn computeShallowSizes(const HeapGraph& graph, const Progress& progress);

}  // namespace heapline

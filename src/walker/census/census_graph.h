// Builds a census as a timeline that core/analysis reads like any other.
#pragma once

#include "walker/census/census_order.h"
#include "walker/graph/graph_view.h"

namespace heapline::walker {

// It also fills `order.out`.
HeapGraph takeCensus(GraphView& graph, const CensusOrder& order);

}  // namespace heapline::walker

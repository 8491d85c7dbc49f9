// Builds a census as a timeline that core/analysis reads like any other.
#pragma once

#include "core/format/byte_stream.h"
#include "walker/census/census_order.h"
#include "walker/graph/graph_view.h"

namespace heapline::walker {

// It also fills `order.out`, and does not finish the sink.
void takeCensus(GraphView& graph, const CensusOrder& order, ByteSink& sink);

}  // namespace heapline::walker

// Writes a snapshot's numbers and sizes. See core/graph/scalars.h.
#pragma once

#include "walker/graph/graph_view.h"
#include "walker/snapshot/json_output.h"

namespace heapline::walker {

// Comes before the strings, since it gives out names.
void writeScalars(GraphView& graph, JsonOutput& out);

}  // namespace heapline::walker

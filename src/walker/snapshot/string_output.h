// Writes a snapshot's table of strings, in the runs that names.h has numbered.
#pragma once

#include "walker/graph/graph_view.h"
#include "walker/snapshot/json_output.h"

namespace heapline::walker {

// Comes last, when every name has been given out.
void writeStrings(GraphView& graph, JsonOutput& out);

}  // namespace heapline::walker

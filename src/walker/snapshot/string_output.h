// Writes a snapshot's table of strings, in the runs that names.h has numbered.
#pragma once

#include "walker/snapshot/json_output.h"
#include "walker/snapshot/snapshot_ids.h"

namespace heapline::walker {

// Comes last, when every name has been given out.
void writeStrings(GraphView& graph, const SnapshotIds& ids, JsonOutput& out);

}  // namespace heapline::walker

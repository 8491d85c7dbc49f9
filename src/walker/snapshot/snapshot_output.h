// Writes a marked heap as a .heapsnapshot, with one pass over its objects for each section.
#pragma once

#include "core/format/byte_stream.h"
#include "walker/snapshot/snapshot_ids.h"
#include "walker/timeline/timeline_order.h"

namespace heapline::walker {

// Does not finish the sink.
void writeSnapshot(GraphView& graph, const CaptureNotes& notes, const IdOrder& ids, ByteSink& sink);
void writeSnapshot(GraphView& graph, const CaptureNotes& notes, const TimelineOrder& order,
                   ByteSink& sink);

}  // namespace heapline::walker

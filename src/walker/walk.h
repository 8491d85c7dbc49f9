// heapline's own walk of V8's heap. It runs in a forked child or on the isolate's own thread, so
// the heap stands still. It needs no collection and a few percent of the heap in memory.
// docs/architecture.md has its steps.
#pragma once

#include "core/format/byte_stream.h"
#include "walker/census/census_order.h"
#include "walker/graph/names.h"
#include "walker/handover.h"
#include "walker/snapshot/snapshot_ids.h"
#include "walker/timeline/timeline_order.h"

namespace heapline::walker {

// Each writes a file and finishes the sink, or throws kFailedCheck. Much of a child's memory is
// gone afterwards, so it can only exit. `redaction` may be null.
void walkHeap(const Handover& handover, const CaptureNotes& notes, const IdOrder& ids,
              Redaction* redaction, ByteSink& sink);
void walkHeap(const Handover& handover, const CaptureNotes& notes, const TimelineOrder& order,
              Redaction* redaction, ByteSink& sink);
void writeCensus(const Handover& handover, const CensusOrder& order, ByteSink& sink);

}  // namespace heapline::walker

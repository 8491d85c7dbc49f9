// Writes a HeapGraph as a .heapsnapshot or .heaptimeline, with the sections in V8's order, which
// DevTools depends on.
#pragma once

#include "core/base/progress.h"
#include "core/format/byte_stream.h"
#include "core/graph/heap_graph.h"

namespace heapline {

// Does not finish the sink.
void writeSnapshot(const HeapGraph& graph, ByteSink& sink, Progress& progress);
// With other notes than the graph's own.
void writeSnapshot(const HeapGraph& graph, const std::optional<CaptureNotes>& notes, ByteSink& sink,
                   Progress& progress);

}  // namespace heapline

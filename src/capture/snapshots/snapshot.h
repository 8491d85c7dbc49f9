// Takes a heap snapshot and streams it out in DevTools' format.
#pragma once

#include <v8.h>

#include "capture/recorders/object_ids.h"
#include "core/format/byte_stream.h"
#include "core/graph/heap_graph.h"

namespace heapline {

// Blocks the thread throughout. Fills in the notes' id epoch, and finishes the sink.
void streamSnapshot(v8::Isolate* isolate, ObjectIds& ids, CaptureNotes notes, ByteSink& sink);

}  // namespace heapline

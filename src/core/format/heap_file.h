// Reads and writes any of DevTools' three kinds of memory file. The reader tells the kind by
// content, and accepts the keys in any order.
#pragma once

#include <memory>
#include <variant>

#include "core/base/progress.h"
#include "core/format/byte_stream.h"
#include "core/graph/allocation_profile.h"
#include "core/graph/heap_graph.h"

namespace heapline {

using HeapFile = std::variant<HeapGraph, AllocationProfile>;

// Throws an Error that says what is wrong with the file. `source` must not be compressed.
HeapFile readHeapFile(std::unique_ptr<ByteSource> source, Progress& progress);

// Finishes the sink.
void writeHeapFile(const HeapFile& file, ByteSink& sink, Progress& progress);

}  // namespace heapline

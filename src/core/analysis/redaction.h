// Takes the run-time text out of a heap, and leaves its sizes and structure. When in doubt it
// replaces. docs/production.md says exactly what remains.
#pragma once

#include "core/analysis/vocabulary.h"
#include "core/base/progress.h"
#include "core/graph/allocation_profile.h"
#include "core/graph/heap_graph.h"

namespace heapline {

// Both add the scripts that the capture names to the vocabulary, where they can be read.
void redact(HeapGraph& graph, Vocabulary& vocabulary, Progress& progress);
void redact(AllocationProfile& profile, Vocabulary& vocabulary);

}  // namespace heapline

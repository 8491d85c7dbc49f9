// Takes the run-time text out of a heap, and leaves its sizes and structure. When in doubt it
// replaces. docs/privacy.md says exactly what remains.
#pragma once

#include "core/analysis/privacy/vocabulary.h"
#include "core/base/progress.h"
#include "core/graph/allocation_profile.h"
#include "core/graph/heap_graph.h"

namespace heapline {

// A text that was replaced is this, an underscore and a number.
constexpr const char* kRedacted = "redacted";

// Scattered indexes of elements are keys, such as customers' numbers, and are renumbered.
constexpr bool areIndexesKeys(uint32_t elements, uint32_t lastIndex) {
  return lastIndex > uint64_t{elements} * 2 + 16;
}

// Whether the strings' texts have been replaced, and scattered indexes renumbered.
bool isRedacted(const HeapGraph& graph);

void redactFrame(Frame& frame, Vocabulary& vocabulary);

// Both add the scripts that the capture names to the vocabulary, where they can be read.
void redact(HeapGraph& graph, Vocabulary& vocabulary, Progress& progress);
void redact(AllocationProfile& profile, Vocabulary& vocabulary);

}  // namespace heapline

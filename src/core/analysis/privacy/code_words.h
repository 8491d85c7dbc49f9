// The words of a program's code, as far as a heap of that program tells them.
#pragma once

#include "core/analysis/heap.h"
#include "core/analysis/privacy/vocabulary.h"

namespace heapline {

// Adds the scripts that can be read here, and the names and literals that V8 keeps with each
// compiled function. So a snapshot from another machine still shows its names. O(nodes + edges).
void addWordsOf(const Heap& heap, Vocabulary& vocabulary, Progress& progress);

}  // namespace heapline

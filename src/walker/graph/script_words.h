// The words of the program's code, from the scripts as V8 has them. That is right also where a file
// has been compiled in memory, or has changed since it was loaded.
#pragma once

#include "core/analysis/privacy/vocabulary.h"
#include "walker/mark/live_heap.h"

namespace heapline::walker {

// A script that is named like a module and has no file may be one that a later deployment has
// deleted, or one that was made for `vm`. Its words go to `ofMissingFiles`.
void addScriptWords(const LiveHeap& heap, Vocabulary& vocabulary,
                    Vocabulary* ofMissingFiles = nullptr);

}  // namespace heapline::walker

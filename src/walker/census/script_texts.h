// The program's scripts as V8 has them. Under Jest, Vitest or tsx that is not what their files say.
#pragma once

#include <string>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// Writes a file for each script outside node_modules that has none there yet: the script's name on
// the first line, and then its text. What cannot be written is left out.
void saveScriptTexts(const LiveHeap& heap, const std::string& folder);

}  // namespace heapline::walker

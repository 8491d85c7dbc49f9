// Cuts (cut.h) on a heap that has all its edges, which a census has not.
#pragma once

#include "core/analysis/holders/cut.h"
#include "core/analysis/paths/paths.h"

namespace heapline {

Cutter snapshotCutter(const HeapPaths& paths);

}  // namespace heapline

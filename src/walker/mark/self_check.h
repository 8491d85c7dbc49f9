// Checks of the walker's reading, for before it writes. Each throws kFailedCheck.
//
// Others are made on the way: the marker checks that slots lead to objects, and the writer that no
// two objects overlap.
#pragma once

#include "walker/graph/graph_view.h"

namespace heapline::walker {

// A size that is too small would lose references in silence. It shows in what follows the object.
// Call it while the dead objects' pages are still there.
void checkSizes(const LiveHeap& heap, const Marking& marking);

// Reads the known objects as the writer would, and compares that with what V8 says of them.
void checkKnownObjects(GraphView& graph);

}  // namespace heapline::walker

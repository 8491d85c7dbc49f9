// For each holder that shrank between two heaps, finds where it was in the earlier heap. The later
// one cannot name it if its variable was cleared or its property deleted.
#pragma once

#include <vector>

#include "core/analysis/growth/growth.h"

namespace heapline {

// Its nodes are in the earlier heap.
struct FreedHolder {
  Node holder = kNone;
  Node example = kNone;  // The heaviest of the objects that it let go of.
  bool isOneOfMany = false;
};

// One for each of growth.holders(). `holder` is kNone unless it shrank, and gained nothing new that
// it could be named by. O(nodes).
std::vector<FreedHolder> findFreedHolders(const Growth& growth, const IdMatch& match);

}  // namespace heapline

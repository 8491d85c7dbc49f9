// Many calls of one async function can each wait with something large in a variable. The paths to
// those values lead through whatever the calls wait for, and say nothing of the variable.
#pragma once

#include "walker/census/holder_tree.h"

namespace heapline::walker {

struct WaitingVariable {
  Word function = 0;  // One of those calls, and its value.
  Word value = 0;
  uint64_t bytes = 0;  // Of all its values.
};

// The few that have most.
std::vector<WaitingVariable> findWaitingVariables(GraphView& graph, const HolderTree& tree);

}  // namespace heapline::walker

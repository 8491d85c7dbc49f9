// Two censuses give each holder's net bytes and a sample of its new objects. These estimate the
// rest of what two snapshots would tell.
#pragma once

#include <span>

#include "core/analysis/holder_tally.h"

namespace heapline {

// For each new node that is an item, or hangs from one.
void noteSampledPart(const HeapPaths& paths, Node node, Node item, HolderTally& tally);

// Any sample in a chain counts as an item. Those that are links say most about it.
void preferLinks(const Heap& after, HolderTally& tally);

// When all has been counted.
void estimateFromSamples(const Heap& after, std::span<HolderTally> tallies);

// Optimized code allocates an item and its parts as one block, and a sample goes to the block's
// first object. So items that never get one were made by the call that made such a part. Otherwise
// kNone.
Node findFoldedItem(const HeapGraph& graph, const HolderTally& tally, uint32_t call);

}  // namespace heapline

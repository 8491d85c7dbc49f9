// Two censuses give each holder's net bytes and a sample of its new objects. These estimate the
// rest of what two snapshots would tell.
#pragma once

#include <span>

#include "core/analysis/growth/holder_tally.h"

namespace heapline {

// Call for each new node that is an item, or hangs from one. It records the item's bytes, those of
// V8's own objects that it keeps, and the call that made one of its direct children.
void noteSampledPart(const HeapPaths& paths, Node node, Node item, HolderTally& tally);

// Optimized code allocates several objects as one block, and the sample goes to the first of them.
// This counts the classes of the objects around it as well, until the block's bytes are used up.
void countSampledBlock(const HeapPaths& paths, Node sampled, uint64_t blockBytes,
                       double samplingInterval, HolderTally& tally);

// In a census, every sampled object in a chain counts as an item. If some of those have the class
// of the chain's links, this drops the others, since the links say most about the chain.
void preferLinks(const Heap& after, HolderTally& tally);

// Call after all nodes have been counted. It replaces the tallies' figures with estimates.
void estimateFromSamples(const Heap& after, std::span<HolderTally> tallies);

// Optimized code allocates an item and the objects in it as one block, and a sample goes to the
// block's first object. So if the items never get a sample although they should, they were made by
// the call that made their sampled children. Returns an item that has a child from `call` in that
// case, and kNone otherwise.
Node findFoldedItem(const HeapGraph& graph, const HolderTally& tally, uint32_t call);

}  // namespace heapline

// Explains holdings that have grown, from the latest heap alone: where exactly each grew, what it
// keeps, and who made that.
#pragma once

#include "core/analysis/growth/holdings.h"
#include "core/analysis/growth/leak_evidence.h"

namespace heapline {

struct GrownHolding {
  uint64_t key;
  int64_t grownBytes;
  std::vector<HoldingPart> earlierParts;
  std::vector<uint64_t> memberKeys = {};  // Of holdings within it that count as its own.
  bool wasEmpty = false;   // Without this, a holding that has no `earlierParts` goes by its top.
  int64_t storeBytes = 0;  // Of `grownBytes`: its own storage, which is in no class that it keeps.
};

struct HoldingQuery {
  std::vector<GrownHolding> grown;  // Each has to be in the heap.
  std::string ownFolder;
  double samplingInterval = 0;
};

// In the order of the query. What each keeps is scaled to its growth, and no births or deaths are
// counted. O(nodes).
std::vector<LeakEvidence> gatherHoldingEvidence(const HeapPaths& paths, const HoldingQuery& query,
                                                const Progress& progress);

}  // namespace heapline

// Chooses the cuts (cut.h) that test what a report would say about a holder: what emptying it
// frees, who else keeps the same objects, and what one reference in each entry drags along.
#pragma once

#include "core/analysis/holders/contents.h"
#include "core/analysis/holders/cut.h"
#include "core/analysis/holders/holder_name.h"
#include "core/analysis/holders/holders.h"

namespace heapline {

struct Claim {
  Holder holder;
  uint64_t bytes = 0;  // What emptying it is expected to free. With 0, that is not tried.
  std::span<const HeavyLink> links = {};
};

// One for each claim. O(edges) for each 16 cuts, and again for each further holder that has to let
// go.
std::vector<Trial> tryClaims(const HeapPaths& paths, std::span<const Claim> claims,
                             const Cutter& cutter, const Progress& progress);

// The same for any heap. A census has only the trials that were made as it was taken.
std::vector<std::optional<Trial>> trialsOf(const HeapPaths& paths, std::span<const Claim> claims,
                                           const Progress& progress);

struct NamedSharer {
  HolderName holder;
  std::vector<Step> path;
  uint64_t freesTogetherBytes;
};
std::vector<NamedSharer> nameSharers(const HeapPaths& paths, const Trial& trial);

// Gives each link that was tried its `freedShare`.
void noteFreedShares(const HeapPaths& paths, const Trial& trial, std::span<HeavyLink> links);

}  // namespace heapline

// The few holders that have most of a heap, and what emptying each would free.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/holders/holder_name.h"

namespace heapline {

struct Sharer {
  Node node;
  HolderName holder;
  uint64_t freesTogetherBytes;  // With the suspect, and with the sharers before this one.
};

struct Suspect {
  Node node;
  HolderName holder;
  uint64_t count = 0;
  uint64_t bytes = 0;
  // Of a Map, a Set or an array. A heap does not show those that are only small integers.
  std::optional<uint64_t> entries = std::nullopt;
  std::optional<uint64_t> freesBytes = std::nullopt;  // Unknown in a census.
  std::vector<Sharer> sharers = {};
};

// Largest first.
std::vector<Suspect> findSuspects(const HeapPaths& paths, size_t limit, const Progress& progress);

}  // namespace heapline

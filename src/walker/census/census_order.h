// What a census is told, and what it gives back beside its file.
//
// A census is a pruned graph of the heap: the objects from which much hangs, the sampled objects,
// and the paths to both. All else is folded into totals. It is small enough to be read back into
// the process, and has no string's contents. docs/architecture.md says how two are compared.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/analysis/privacy/vocabulary.h"
#include "core/graph/allocation_profile.h"
#include "core/graph/heap_graph.h"
#include "walker/layout/words.h"

namespace heapline::walker {

constexpr ObjectId kFirstCensusId = 100;  // The lower ones are those of the roots.

struct NamedObject {
  Word object;
  ObjectId id;
};

// What the child gives back, in memory that it shares with its parent.
struct CensusReturn {
  ObjectId nextId;
  uint32_t count;
  // Those that got their id in this census, and that it is safe to make a handle for.
  std::array<NamedObject, size_t{1} << 18U> objects;
};

// The same, for a census that looks for a peak.
struct CensusWeight {
  uint64_t liveBytes = 0;  // With the contents of Buffers.
  uint64_t mallocBytes = 0;
  double processorMs = 0;  // What the child has taken.
};

struct CensusOrder {
  Word start;                          // Paths begin at this object where they can.
  std::span<const NamedObject> named;  // Objects that keep their earlier ids.
  ObjectId firstId;                    // No earlier census has used this or a higher one.
  const AllocationProfile& profile;    // Of V8's sampler just now. It may be empty.
  // Null if the program goes on meanwhile, so that no object can keep its id. Such a census stands
  // alone: it shows fewer objects, and tells more about each (see census_gauges.h).
  CensusReturn* out;
  // If set, a name is shown only if it is one of these or occurs in the program's scripts.
  const Vocabulary* platformWords = nullptr;
  std::string_view scriptFolder = {};  // If set, see script_texts.h.
  CensusWeight* weight = nullptr;
  bool triesClaims = true;  // See census_trials.h.

  [[nodiscard]] bool standsAlone() const { return out == nullptr; }
};

}  // namespace heapline::walker

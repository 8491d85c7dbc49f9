// What a holder's entries typically are, and where their bytes hang from. It looks at a hundred or
// so of the entries, so its cost does not grow with the heap.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/paths.h"
#include "core/analysis/specimen.h"

namespace heapline {

// A reference below the entries that the code may not have meant to make: a variable of a closure's
// scope, a symbol's property, an async context, or a `vm` context.
struct HeavyLink {
  double share;            // Of the entries' bytes. For a `vm` context, of the entries.
  uint32_t entries;        // How many of those that were looked at have one for themselves.
  std::vector<Step> path;  // From one entry to what the reference leads to.
};

struct Contents {
  std::optional<Specimen> entry;  // One of the kind that has most bytes.
  // The program's function that such an entry is, or has for itself: a listener, a timer's
  // callback.
  std::optional<Frame> function;
  std::vector<HeavyLink> heavyLinks;  // The nearest to the entry first.
};

// Its class. Closures are all of one class, so their place in the code tells them apart.
uint64_t kindOfEntry(const Heap& heap, Node node);

// An entry is what the holder keeps directly, or a link of the list that starts there.
Contents describeContents(const HeapPaths& paths, Node holder);

}  // namespace heapline

// What a holder's entries typically are, and through which references they keep most of their
// bytes. It looks at a hundred or so of the entries.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/holders/specimen.h"
#include "core/analysis/paths/paths.h"

namespace heapline {

// A reference below the entries that the code may not have meant to make: a variable of a closure's
// scope, a symbol's property, an async context, or a `vm` context.
struct HeavyLink {
  double share;            // Of the entries' bytes. For a `vm` context, of the entries.
  uint32_t entries;        // How many of the examined entries have such a reference.
  std::vector<Step> path;  // From one entry to what the reference leads to.
  // Of the holder's bytes, by cutting it in every entry. See trials.h.
  std::optional<double> freedShare = std::nullopt;
};

struct Contents {
  std::optional<Specimen> entry;  // One of the kind that has most bytes.
  // The program's function that such an entry is, or that only it refers to: a listener, or a
  // timer's callback.
  std::optional<Frame> function;
  std::vector<HeavyLink> heavyLinks;  // The nearest to the entry first.
};

// A hash of the node's class. Closures are all of one class, so for them it is a hash of their
// position in the code.
uint64_t kindOfEntry(const Heap& heap, Node node);

// An entry is what the holder keeps directly, or a link of the list that starts there.
Contents describeContents(const HeapPaths& paths, Node holder);

}  // namespace heapline

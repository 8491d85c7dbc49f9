// Divides a selection into a few groups: by a field's value, by how its keys begin, or by what its
// bytes are.
#pragma once

#include "core/analysis/inspect/selection.h"

namespace heapline {

struct ValueGroup {
  std::optional<Value> value;  // Nothing for the items that lack the field.
  uint64_t count = 0;
  uint64_t bytes = 0;
};

struct NamedGroup {
  std::string name;
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// Each list has the largest first, and takes time in proportion to the items.
std::vector<ValueGroup> groupByField(const Selector& selector, const Selection& selection,
                                     std::span<const SelectorStep> path);
// A group of texts is named by their common beginning, which is empty for all the rest. Any other
// is named by its keys' kind, in brackets.
std::vector<NamedGroup> groupByKeys(const Selector& selector, const Selection& selection);

// Of all that hangs from the items in the tree of paths. O(nodes).
struct Breakdown {
  // By the field or the variable of an item that leads there. `count` is of those references.
  std::vector<NamedGroup> fields;
  std::vector<NamedGroup> classes;
  uint64_t ownBytes = 0;  // Of the items themselves, with their storage.
};
Breakdown breakDown(const HeapPaths& paths, const Selection& selection);

}  // namespace heapline

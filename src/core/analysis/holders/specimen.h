// What one object shows of the expression that made it. lib/source matches that with the code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/heap.h"

namespace heapline {

struct Specimen {
  NodeType type = NodeType::kHidden;
  std::string constructor;  // An object's, or a function's own name.
  uint64_t bytes = 0;       // For an object literal, this tells its number of properties.
  // In the order of their adding. V8 shares this list with objects that gained more keys, so it can
  // be too long. Empty for an object in dictionary mode.
  std::vector<std::string> keys;
  std::optional<Frame> origin;
};

Specimen describeSpecimen(const Heap& heap, Node node);

}  // namespace heapline

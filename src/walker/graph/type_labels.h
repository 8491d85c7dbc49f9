// How each instance type appears in a snapshot: its node's type and name, and its fields' names.
// They follow V8's own, since DevTools and heapline's analyses go by them.
#pragma once

#include <array>
#include <vector>

#include "walker/graph/names.h"

namespace heapline::walker {

struct TypeLabel {
  NodeType nodeType = NodeType::kHidden;
  // Strings, numbers and arrays have a handful of maps that never die, which tell nothing.
  bool showsMap = true;
  StringId name = 0;  // For a JavaScript object, its class if nothing else gives one.
  std::array<StringId, 16> fields{};  // By word. 0 for none.
};

// By instance type.
std::vector<TypeLabel> labelTypes(const ObjectReader& reader, Names& names);

}  // namespace heapline::walker

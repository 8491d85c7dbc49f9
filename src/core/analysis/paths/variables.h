// Where in the code a variable on a path is declared, as far as a heap can tell. lib/source needs
// it to undo minification, under which many variables share one name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/heap.h"

namespace heapline {

struct VariableHint {
  // A function that can see the variable. For a module's export, it has only the file.
  Frame seenFrom;
  uint32_t scopesOut = 0;               // How many scopes further out than that function's.
  std::vector<std::string> neighbours;  // Other variables of its scope.
  bool isExport = false;
  // The id of the closure in `seenFrom`, through which an inspector can read the scope.
  ObjectId viewerId = 0;
};

// `node` is the variable's value. O(1) if the path comes through a closure, else O(locations).
std::optional<VariableHint> hintAtVariable(const Heap& heap, const PathTree& tree, Node node);

}  // namespace heapline

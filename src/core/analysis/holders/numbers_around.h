// The numbers that a census has near some objects, from which lib reads a cache's limit.
#pragma once

#include <map>
#include <span>
#include <string>

#include "core/graph/heap_graph.h"

namespace heapline {

// By the name of a field or a variable.
struct NumberedObject {
  std::map<std::string, std::string> numbers;
  std::map<std::string, Node> links;  // To others in the result.
  Node outerScope = kNone;            // Of a closure or a scope.
};

// The result has the given objects, the scopes that they can see, and those objects with numbers to
// which a field or a variable of either refers.
std::map<Node, NumberedObject> findNumbersAround(const HeapGraph& graph,
                                                 std::span<const Node> objects);

// Those of one object, by name.
std::map<std::string, std::string> numbersOf(const HeapGraph& graph, Node node);

}  // namespace heapline

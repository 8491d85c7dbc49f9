#include "core/graph/heap_graph.h"

#include <algorithm>

namespace heapline {

std::vector<std::string> knownNodeTypeNames() {
  return {"hidden",
          "array",
          "string",
          "object",
          "code",
          "closure",
          "regexp",
          "number",
          "native",
          "synthetic",
          "concatenated string",
          "sliced string",
          "symbol",
          "bigint",
          "object shape"};
}

std::vector<std::string> knownEdgeTypeNames() {
  return {"context", "element", "property", "internal", "hidden", "shortcut", "weak"};
}

const std::string& edgeTypeName(EdgeType type) {
  static const auto* const names = new std::vector(knownEdgeTypeNames());  // Outlives all threads.
  return (*names)[static_cast<size_t>(type)];
}

std::string HeapGraph::edgeLabel(Edge edge) const {
  if (!isNumbered(edgeType[edge])) return std::string(edgeText(edge));
  return edgeName[edge] == kHiddenIndex ? kHiddenKey : std::to_string(edgeName[edge]);
}

Node HeapGraph::edgeSource(Edge edge) const {
  const auto* after = std::upper_bound(firstEdge.begin(), firstEdge.end(), edge);
  return static_cast<Node>(after - firstEdge.begin() - 1);
}

Node HeapGraph::internalTarget(Node node, std::string_view name) const {
  for (const Edge edge : edges(node)) {
    if (edgeType[edge] == EdgeType::kInternal && edgeText(edge) == name) return edgeTarget[edge];
  }
  return kNone;
}

const Location* HeapGraph::location(Node node) const {
  const auto* found = std::lower_bound(locations.begin(), locations.end(), node,
                                       [](const Location& at, Node n) { return at.node < n; });
  return found != locations.end() && found->node == node ? found : nullptr;
}

}  // namespace heapline

#include "core/analysis/holders/specimen.h"

namespace heapline {

Specimen describeSpecimen(const Heap& heap, Node node) {
  const HeapGraph& graph = heap.graph;
  const NodeType type = graph.nodeType[node];
  Specimen specimen{type, {}, graph.nodeBytes[node], {}, heap.scripts().originOf(node)};
  if (type != NodeType::kObject && type != NodeType::kClosure) return specimen;
  specimen.constructor = graph.name(node);
  // The object's own edges will not do: a property that holds a small integer has none.
  const Node shape = graph.internalTarget(node, "map");
  const Node descriptors = shape == kNone ? kNone : graph.internalTarget(shape, "descriptors");
  if (descriptors == kNone) return specimen;
  for (const Edge edge : graph.edges(descriptors)) {
    if (graph.nodeType[graph.edgeTarget[edge]] == NodeType::kString)
      specimen.keys.emplace_back(graph.name(graph.edgeTarget[edge]));
  }
  return specimen;
}

}  // namespace heapline

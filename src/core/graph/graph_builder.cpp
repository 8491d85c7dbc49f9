#include "core/graph/graph_builder.h"

#include <algorithm>

namespace heapline {

StringId GraphBuilder::intern(std::string_view text) {
  const auto [known, isNew] = strings_.try_emplace(std::string(text));
  if (isNew) known->second = graph_.strings.add(text);
  return known->second;
}

Node GraphBuilder::addNode(const NewNode& node) {
  graph_.nodeType.push(node.type);
  graph_.nodeName.push(intern(node.name));
  graph_.nodeId.push(node.id);
  graph_.nodeBytes.push(node.bytes);
  graph_.traces.callOfNode.push(node.call);
  return graph_.nodeCount() - 1;
}

void GraphBuilder::addEdge(Node from, EdgeType type, std::string_view name, Node to) {
  edges_.push_back({from, type, intern(name), to});
}

void GraphBuilder::addEdge(Node from, uint32_t index, Node to, EdgeType type) {
  edges_.push_back({from, type, index, to});
}

HeapGraph GraphBuilder::finish(Traces traces) {
  std::ranges::stable_sort(edges_, {}, &NewEdge::from);
  auto edge = edges_.begin();
  for (Node node = 0; node <= graph_.nodeCount(); node++) {
    graph_.firstEdge.push(graph_.edgeCount());
    for (; edge != edges_.end() && edge->from == node; ++edge) {
      graph_.edgeType.push(edge->type);
      graph_.edgeName.push(edge->name);
      graph_.edgeTarget.push(edge->to);
    }
  }
  traces.callOfNode = std::move(graph_.traces.callOfNode);
  graph_.traces = std::move(traces);
  return std::move(graph_);
}

}  // namespace heapline

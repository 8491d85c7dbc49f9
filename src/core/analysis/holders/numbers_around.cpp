#include "core/analysis/holders/numbers_around.h"

#include <vector>

#include "core/analysis/paths/links.h"

namespace heapline {

std::map<std::string, std::string> numbersOf(const HeapGraph& graph, Node node) {
  std::map<std::string, std::string> numbers;
  for (const Edge edge : graph.edges(node)) {
    if (graph.edgeType[edge] != EdgeType::kWeak || graph.edgeText(edge) != kNumbers) continue;
    for (const Edge named : graph.edges(graph.edgeTarget[edge]))
      numbers.emplace(graph.edgeText(named), graph.name(graph.edgeTarget[named]));
  }
  return numbers;
}

std::map<Node, NumberedObject> findNumbersAround(const HeapGraph& graph,
                                                 std::span<const Node> objects) {
  std::map<Node, NumberedObject> found;
  std::vector<Node> owners;
  for (Node node : objects) {
    for (; node != kNone && !found.contains(node); node = found[node].outerScope) {
      const Node outer = graph.internalTarget(node, isScope(graph, node) ? "previous" : "context");
      found[node] = {numbersOf(graph, node), {}, outer};
      owners.push_back(node);
    }
  }
  for (const Node owner : owners) {
    for (const Edge edge : graph.edges(owner)) {
      const Link link = describeLink(graph, owner, edge);
      const Node target = graph.edgeTarget[edge];
      if (!link.isInCode()) continue;
      if (auto numbers = numbersOf(graph, target); !numbers.empty())
        found.try_emplace(target, NumberedObject{std::move(numbers), {}});
      if (found.contains(target)) found[owner].links.emplace(link.name, target);
    }
  }
  return found;
}

}  // namespace heapline

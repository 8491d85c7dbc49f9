#include "core/analysis/paths/neighbours.h"

#include <algorithm>
#include <tuple>

namespace heapline {
namespace {

template <typename Key>
void keepLeast(std::vector<Neighbour>& neighbours, size_t limit, Key key) {
  const auto kept = neighbours.begin() + static_cast<ptrdiff_t>(std::min(limit, neighbours.size()));
  std::partial_sort(neighbours.begin(), kept, neighbours.end(),
                    [&](const Neighbour& a, const Neighbour& b) { return key(a) < key(b); });
  neighbours.erase(kept, neighbours.end());
}

}  // namespace

std::vector<Neighbour> findRetainers(const HeapPaths& paths, Node node, size_t limit) {
  const HeapGraph& graph = paths.graph;
  std::vector<Neighbour> retainers;
  for (const Node source : graph.nodes()) {
    for (const Edge edge : graph.edges(source)) {
      if (graph.edgeTarget[edge] == node) retainers.push_back({source, source, edge});
    }
  }
  keepLeast(retainers, limit, [&](const Neighbour& retainer) {
    return std::tuple(graph.edgeType[retainer.edge] == EdgeType::kWeak,
                      retainer.edge != paths.tree.via[node], paths.tree.rank[retainer.node],
                      static_cast<uint32_t>(paths.heap.distances[retainer.node]), retainer.edge);
  });
  return retainers;
}

std::vector<Neighbour> findChildren(const Heap& heap, Node node, size_t limit) {
  std::vector<Neighbour> children;
  for (const Edge edge : heap.graph.edges(node))
    children.push_back({heap.graph.edgeTarget[edge], node, edge});
  keepLeast(children, limit, [&](const Neighbour& child) {
    return std::pair(~heap.retainedBytes[child.node], child.edge);
  });
  return children;
}

std::vector<Node> findDominators(const Heap& heap, Node node, size_t limit) {
  std::vector<Node> chain;
  while (node != kRoot && chain.size() < limit)
    chain.push_back(node = heap.dominators.parent[node]);
  return chain;
}

}  // namespace heapline

#include "core/analysis/holders/snapshot_cutter.h"

namespace heapline {
namespace {

class SnapshotGraph {
 public:
  explicit SnapshotGraph(const HeapPaths& paths)
      : graph_(paths.graph), tree_(paths.tree), pairs_(paths.heap.weakMapPairs) {}

  [[nodiscard]] Node nodeCount() const { return graph_.nodeCount(); }
  [[nodiscard]] Node parentOf(Node node) const { return tree_.parent[node]; }
  [[nodiscard]] static bool isDeep(Node /*node*/) { return false; }
  [[nodiscard]] uint64_t bytesOf(Node node) const { return graph_.nodeBytes[node]; }
  [[nodiscard]] const std::vector<Node>& weakTables() const { return pairs_.tables; }
  [[nodiscard]] uint64_t shapeOf(Node node) const {
    return isScope(graph_, node) ? graph_.internalTarget(node, "scope_info")
                                 : hashKind(graph_, node);
  }

  template <typename Visit>
  void forEachLive(Visit visit) const {
    for (const Node node : graph_.nodes()) {
      if (tree_.rank[node] != PathRank::kUnreached) visit(node);
    }
  }

  template <typename Visit>
  void forEachStrongEdge(Node source, Visit visit) const {
    for (const Edge edge : graph_.edges(source)) {
      if (graph_.edgeType[edge] == EdgeType::kWeak) continue;
      const Node target = graph_.edgeTarget[edge];
      const WeakMapPairs::Pair* pair = pairs_.find(edge);
      visit(pair == nullptr || pair->table == kNone
                ? EdgeEnd{target}
                : EdgeEnd{target, uint64_t{target} << 32U | pair->table, pair->table == source});
    }
  }

  template <typename Visit>
  void forEachNamedEdge(Node source, Visit visit) const {
    for (const Edge edge : graph_.edges(source)) {
      if (!isNumbered(graph_.edgeType[edge]))
        visit(graph_.edgeTarget[edge], hashText(graph_.edgeText(edge)));
    }
  }

 private:
  const HeapGraph& graph_;
  const PathTree& tree_;
  const WeakMapPairs& pairs_;
};

}  // namespace

Cutter snapshotCutter(const HeapPaths& paths) {
  return [paths](std::span<const Cut> cuts, const OnKept& onKept) {
    SnapshotGraph graph(paths);
    return Cutting(graph, cuts).freedBytes(onKept);
  };
}

}  // namespace heapline

#include "core/analysis/path_tree.h"

#include <algorithm>
#include <array>

#include "core/analysis/links.h"

namespace heapline {
namespace {

bool isV8Structure(NodeType type) { return type == NodeType::kCode || type == NodeType::kShape; }

PathRank rankOfRoots(std::string_view name) {
  if (name == "(Document DOM trees)") return PathRank::kProgram;
  if (name == "(Stack roots)" || name == "(Handle scope)" || name == "(Micro tasks)")
    return PathRank::kRunningScope;
  const bool isHandles = name == "(GC roots)" || name.ends_with(" handles)");
  return isHandles || !name.starts_with('(') ? PathRank::kNative : PathRank::kInternal;
}

PathRank rankOfEdge(const HeapGraph& graph, const WeakMapPairs& pairs, Node source, Edge edge) {
  const EdgeType type = graph.edgeType[edge];
  const Node target = graph.edgeTarget[edge];
  const NodeType targetType = graph.nodeType[target];
  if (isV8Structure(targetType)) return PathRank::kInternal;
  if (targetType == NodeType::kSynthetic) return rankOfRoots(graph.name(target));
  if (graph.nodeType[source] == NodeType::kSynthetic &&
      rankOfRoots(graph.name(source)) == PathRank::kRunningScope) {
    if (isScope(graph, target) || targetType == NodeType::kClosure) return PathRank::kRunningScope;
    return isStorage(graph, target) ? PathRank::kRunningStorage : PathRank::kTransient;
  }
  if (type == EdgeType::kProperty)
    return graph.edgeText(edge) == "__proto__" ? PathRank::kNative : PathRank::kProgram;
  if (type == EdgeType::kContext || type == EdgeType::kElement || type == EdgeType::kShortcut)
    return PathRank::kProgram;
  if (pairs.isFromTable(source, edge)) return PathRank::kInternal;
  if (graph.nodeType[source] == NodeType::kHidden && !isStorage(graph, source)) {
    // A native context: the global object and top-level variables, among hundreds of built-ins.
    const std::string_view name = graph.edgeText(edge);
    if (name == "global_object" || name == "script_context_table") return PathRank::kProgram;
    return name.ends_with("_cache") ? PathRank::kInternal : PathRank::kNative;
  }
  if (targetType != NodeType::kHidden) return PathRank::kProgram;
  const std::string_view name = graph.name(target);
  if (name == "system / Map") return PathRank::kInternal;
  // Only the module that exports a cell knows its name.
  const bool isUnnamedCell =
      name == "system / Cell" && !describeLink(graph, source, edge).isInCode();
  return isUnnamedCell ? PathRank::kNative : PathRank::kProgram;
}

}  // namespace

PathTree::PathTree(const HeapGraph& graph, const WeakMapPairs& pairs,
                   const PathPreferences& preferences, Progress& progress)
    : parent(graph.nodeCount()),
      via(graph.nodeCount(), kNone),
      rank(graph.nodeCount(), PathRank::kUnreached) {
  progress.report("finding paths", 0);
  order.reserve(graph.nodeCount());
  // Nodes that have been offered a path of a later rank. A better offer may still take them.
  std::array<std::vector<Node>, static_cast<size_t>(PathRank::kUnreached)> offered;
  rank[kRoot] = PathRank::kProgram;
  order.push(kRoot);
  if (preferences.start != kNone && preferences.start != kRoot) {
    rank[preferences.start] = PathRank::kProgram;
    order.push(preferences.start);
  }
  size_t next = 0;
  for (size_t level = 0; level < offered.size(); level++) {
    const auto current = static_cast<PathRank>(level);
    for (const Node node : std::exchange(offered[level], {})) {
      if (rank[node] == current) order.push(node);
    }
    for (; next < order.size(); next++) {
      progress.poll(next);
      const Node source = order[next];
      for (const Edge edge : graph.edges(source)) {
        const Node target = graph.edgeTarget[edge];
        if (rank[target] <= current || graph.edgeType[edge] == EdgeType::kWeak) continue;
        PathRank offer = std::max(current, rankOfEdge(graph, pairs, source, edge));
        if (preferences.demotes && preferences.demotes(source, target))
          offer = std::max(offer, PathRank::kTransient);
        if (offer >= rank[target]) continue;
        rank[target] = offer;
        parent[target] = source;
        via[target] = edge;
        if (offer == current) {
          order.push(target);
        } else {
          offered[static_cast<size_t>(offer)].push_back(target);
        }
      }
    }
  }
}

std::vector<Node> PathTree::pathTo(Node node) const {
  std::vector<Node> path;
  if (rank[node] == PathRank::kUnreached) return path;
  for (; node != kRoot; node = parent[node]) path.push_back(node);
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace heapline

#include "core/analysis/paths/path_tree.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/analysis/paths/links.h"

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

// By node: whether it is a WeakMap's value that hangs from its key, and not from the table.
std::vector<bool> findValuesOfKeys(const HeapGraph& graph, const WeakMapPairs& pairs) {
  std::vector<bool> hangsFromKey(graph.nodeCount());
  std::vector<Node> values;
  for (const Node key : graph.nodes()) {
    if (graph.nodeType[key] == NodeType::kArray || isText(graph.nodeType[key])) continue;
    values.clear();
    for (const Edge edge : graph.edges(key)) {
      if (pairs.find(edge) != nullptr) values.push_back(graph.edgeTarget[edge]);
    }
    if (values.size() >= kManyWeakMaps) continue;
    for (const Node value : values) hangsFromKey[value] = true;
  }
  return hangsFromKey;
}

PathRank rankOfEdge(const HeapGraph& graph, Node source, Edge edge) {
  const EdgeType type = graph.edgeType[edge];
  const Node target = graph.edgeTarget[edge];
  const NodeType targetType = graph.nodeType[target];
  if (isV8Structure(targetType)) return PathRank::kInternal;
  if (targetType == NodeType::kSynthetic) return rankOfRoots(graph.name(target));
  if (graph.nodeType[source] == NodeType::kSynthetic &&
      rankOfRoots(graph.name(source)) == PathRank::kRunningScope) {
    if (isScope(graph, target) || targetType == NodeType::kClosure) return PathRank::kRunningScope;
    if (targetType == NodeType::kObject) return rankOnStackOf(graph.name(target));
    return isStorage(graph, target) ? PathRank::kRunningStorage : PathRank::kTransient;
  }
  if (type == EdgeType::kProperty)
    return graph.edgeText(edge) == "__proto__" ? PathRank::kNative : PathRank::kProgram;
  if (type == EdgeType::kContext || type == EdgeType::kElement || type == EdgeType::kShortcut)
    return PathRank::kProgram;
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

class Search {
 public:
  Search(PathTree& tree, const HeapGraph& graph, const WeakMapPairs& pairs,
         const PathPreferences& preferences)
      : tree_(tree),
        graph_(graph),
        pairs_(pairs),
        preferences_(preferences),
        hangsFromKey_(findValuesOfKeys(graph, pairs)) {}

  // From the nodes that are in the tree's order already.
  void run(const Progress& progress) {
    size_t next = 0;
    for (size_t level = 0; level < offered_.size(); level++) {
      current_ = static_cast<PathRank>(level);
      for (const Node node : std::exchange(offered_[level], {})) {
        if (tree_.rank[node] == current_) tree_.order.push(node);
      }
      for (; next < tree_.order.size(); next++) {
        progress.poll(next);
        visit(tree_.order[next]);
      }
    }
  }

 private:
  void visit(Node source) {
    if (!waitingByTable_.empty()) {
      if (auto waiting = waitingByTable_.extract(source)) {
        for (const auto& [key, edge] : waiting.mapped()) follow(key, edge);
      }
    }
    for (const Edge edge : graph_.edges(source)) follow(source, edge);
  }

  void follow(Node source, Edge edge) {
    const Node target = graph_.edgeTarget[edge];
    if (tree_.rank[target] <= current_ || graph_.edgeType[edge] == EdgeType::kWeak) return;
    PathRank offer = std::max(current_, rankOfEdge(graph_, source, edge));
    if (preferences_.demotes && preferences_.demotes(source, target))
      offer = std::max(offer, PathRank::kTransient);
    // A key leads to its value only once the WeakMap has been reached too. Otherwise a long-lived
    // key would be charged with the WeakMap's owner, if the value refers to that.
    const WeakMapPairs::Pair* pair = pairs_.find(edge);
    if (pair != nullptr && pairs_.isFromTable(source, edge) == hangsFromKey_[target]) {
      offer = PathRank::kInternal;
    } else if (pair != nullptr && pair->table != kNone && tree_.rank[pair->table] > current_) {
      waitingByTable_[pair->table].emplace_back(source, edge);
      offer = PathRank::kInternal;
    }
    if (offer >= tree_.rank[target]) return;
    tree_.rank[target] = offer;
    tree_.parent[target] = source;
    tree_.via[target] = edge;
    if (offer == current_) {
      tree_.order.push(target);
    } else {
      offered_[static_cast<size_t>(offer)].push_back(target);
    }
  }

  PathTree& tree_;
  const HeapGraph& graph_;
  const WeakMapPairs& pairs_;
  const PathPreferences& preferences_;
  const std::vector<bool> hangsFromKey_;
  PathRank current_ = PathRank::kProgram;
  // Nodes that have been offered a path of a later rank. A better offer may still take them.
  std::array<std::vector<Node>, static_cast<size_t>(PathRank::kUnreached)> offered_;
  std::unordered_map<Node, std::vector<std::pair<Node, Edge>>> waitingByTable_;
};

}  // namespace

PathTree::PathTree(const HeapGraph& graph, const WeakMapPairs& pairs,
                   const PathPreferences& preferences, Progress& progress)
    : parent(graph.nodeCount()),
      via(graph.nodeCount(), kNone),
      rank(graph.nodeCount(), PathRank::kUnreached) {
  progress.report("finding paths", 0);
  order.reserve(graph.nodeCount());
  rank[kRoot] = PathRank::kProgram;
  order.push(kRoot);
  if (preferences.start != kNone && preferences.start != kRoot) {
    rank[preferences.start] = PathRank::kProgram;
    order.push(preferences.start);
  }
  Search(*this, graph, pairs, preferences).run(progress);
}

std::vector<Node> PathTree::pathTo(Node node) const {
  std::vector<Node> path;
  if (rank[node] == PathRank::kUnreached) return path;
  for (; node != kRoot; node = parent[node]) path.push_back(node);
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace heapline

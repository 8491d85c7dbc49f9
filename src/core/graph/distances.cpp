#include "core/graph/distances.h"

#include <charconv>
#include <unordered_set>

namespace heapline {
namespace {

class Search {
 public:
  Search(const HeapGraph& graph, const WeakMapPairs& pairs, const Progress& progress)
      : graph_(graph),
        pairs_(pairs),
        progress_(progress),
        distances_(graph.nodeCount(), kUnreachable) {
    queue_.reserve(size_t{graph.nodeCount()} + 1);
  }

  Column<int32_t> run() {
    for (const Edge edge : graph_.edges(kRoot)) {
      const Node child = graph_.edgeTarget[edge];
      if (isUserRoot(graph_, child) && distances_[child] == kUnreachable) enter(child, 1);
    }
    spread();
    enter(kRoot, queue_.empty() ? 0 : kSystemDistance);
    spread();
    return std::move(distances_);
  }

 private:
  void enter(Node node, int32_t distance) {
    distances_[node] = distance;
    queue_.push(node);
  }

  void spread() {
    for (; next_ < queue_.size(); next_++) {
      progress_.poll(next_);
      const Node node = queue_[next_];
      for (const Edge edge : graph_.edges(node)) {
        const Node target = graph_.edgeTarget[edge];
        if (distances_[target] == kUnreachable && follows(node, edge))
          enter(target, distances_[node] + 1);
      }
    }
  }

  bool follows(Node node, Edge edge) {
    if (graph_.edgeType[edge] == EdgeType::kWeak) return false;
    const NodeType type = graph_.nodeType[node];
    if (type == NodeType::kHidden && graph_.edgeText(edge) == "sloppy_function_map" &&
        graph_.name(node) == "system / NativeContext") {
      return false;
    }
    // Maps share descriptor arrays, and these slots may belong to another of them.
    if (type == NodeType::kArray && graph_.name(node) == "(map descriptors)") {
      const std::string label = graph_.edgeLabel(edge);
      uint64_t slot = 0;
      std::from_chars(label.data(), label.data() + label.size(), slot);
      return slot < 2 || slot % 3 != 1;
    }
    // A WeakMap's value needs both its key and its table, so the later of them leads to it.
    const WeakMapPairs::Pair* pair = pairs_.find(edge);
    if (pair == nullptr || halfReached_.erase(pair->identity) > 0) return true;
    halfReached_.insert(pair->identity);
    return false;
  }

  const HeapGraph& graph_;
  const WeakMapPairs& pairs_;
  const Progress& progress_;
  Column<int32_t> distances_;
  Column<Node> queue_;
  size_t next_ = 0;
  std::unordered_set<std::string_view> halfReached_;
};

}  // namespace

Column<int32_t> computeDistances(const HeapGraph& graph, const WeakMapPairs& pairs,
                                 const Progress& progress) {
  return Search(graph, pairs, progress).run();
}

}  // namespace heapline

// DevTools' rules for which edges count, which the distances, dominators and paths all follow.
#pragma once

#include <string_view>
#include <unordered_map>

#include "core/base/progress.h"
#include "core/graph/heap_graph.h"

namespace heapline {

// A child of the root where the program's own objects start: a global object, or a page's DOM.
bool isUserRoot(const HeapGraph& graph, Node node);
bool hasUserRoots(const HeapGraph& graph);

// A key in this many WeakMaps outlives them, so their values are charged to them and not to it.
constexpr uint32_t kManyWeakMaps = 8;

// V8 draws each WeakMap entry as two edges to the value, one from the key and one from the table.
class WeakMapPairs {
 public:
  struct Pair {
    std::string_view identity;  // The same for both edges.
    ObjectId tableId;
    Node table = kNone;  // A census leaves it out.
  };

  explicit WeakMapPairs(const HeapGraph& graph);

  // Null unless the edge is one of a pair.
  [[nodiscard]] const Pair* find(Edge edge) const {
    if (graph_.edgeType[edge] != EdgeType::kInternal || isPairName_[graph_.edgeName[edge]] == 0)
      return nullptr;
    return &pairs_.at(graph_.edgeName[edge]);
  }
  // The table does not keep the value alive: the key does.
  [[nodiscard]] bool isFromTable(Node source, Edge edge) const {
    const Pair* pair = find(edge);
    return pair != nullptr && pair->tableId == graph_.nodeId[source];
  }

  std::vector<Node> tables;  // Those that have a pair.

 private:
  const HeapGraph& graph_;
  Column<uint8_t> isPairName_;
  std::unordered_map<StringId, Pair> pairs_;
};

// The edges that dominators are computed over.
class RetainingEdges {
 public:
  RetainingEdges(const HeapGraph& graph, const WeakMapPairs& pairs, const Progress& progress);

  [[nodiscard]] bool counts(Node source, Edge edge) const {
    const EdgeType type = graph_.edgeType[edge];
    const Node target = graph_.edgeTarget[edge];
    if (type == EdgeType::kWeak || target == source || pairs_.isFromTable(source, edge))
      return false;
    if (source == kRoot) return true;
    // V8's and the debugger's references must not take an object away from the program's.
    return type != EdgeType::kShortcut &&
           (has(source, kProgramOwned) || !has(target, kProgramOwned));
  }

  // False for most objects: at most one edge that counts leads to them.
  [[nodiscard]] bool mayBeShared(Node node) const { return has(node, kShared); }

 private:
  static constexpr uint8_t kShared = 2,
                           kProgramOwned = 4;  // The low bits count references up to two.
  [[nodiscard]] bool has(Node node, uint8_t mark) const { return (marks_[node] & mark) != 0; }

  const HeapGraph& graph_;
  const WeakMapPairs& pairs_;
  Column<uint8_t> marks_;
};

}  // namespace heapline

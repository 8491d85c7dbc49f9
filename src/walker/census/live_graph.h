// V8's own memory, as the graph that a cut is tried on. See Cutting in cut.h.
#pragma once

#include "core/analysis/holders/cut.h"
#include "walker/census/holder_tree.h"

namespace heapline::walker {

class LiveGraph {
 public:
  LiveGraph(GraphView& graph, const HolderTree& tree)
      : graph_(graph), heap_(graph.heap), tree_(tree) {
    for (const auto [internal, referrer] : tree.internals) referrers_.emplace(internal, referrer);
  }

  [[nodiscard]] Node nodeCount() const { return heap_.live.endOfNodes(); }
  // Code and hidden classes go with the object through which they were really reached.
  [[nodiscard]] Node parentOf(Node node) const {
    const Node parent = tree_.parentOf(node);
    const auto found =
        parent == nodeOfGroup(RootGroup::kStrong) ? referrers_.find(node) : referrers_.end();
    return found == referrers_.end() ? parent : found->second;
  }
  [[nodiscard]] bool isDeep(Node node) const { return tree_.isBeyondDepth(node); }
  uint64_t bytesOf(Node node) {
    const Subject subject = subjectOf(node);
    return subject.type.kind == Kind::kArrayBuffer ? tree_.bytesFrom(node)
                                                   : tree_.ownBytes(subject);
  }
  uint64_t shapeOf(Node node) {
    if (node < kFirstHeapNode) return 0;
    const Subject subject = subjectOf(node);
    return subject.type.kind == Kind::kContext ? field(subject.object, offset::kScopeInfo)
                                               : graph_.nameOf(subject).name;
  }
  [[nodiscard]] std::vector<Node> weakTables() const {
    std::vector<Node> tables;
    heap_.forEach(Kind::kWeakMapTable,
                  [&](Word table) { tables.push_back(heap_.live.nodeOf(table)); });
    return tables;
  }

  template <typename Visit>
  void forEachLive(Visit visit) {
    Node node = nodeOfGroup(RootGroup::kStrong);
    while (node < kFirstHeapNode) visit(node++);
    heap_.forEach([&](Word object) {
      latest_ = {node, object};
      if (tree_.rankOf(node) != PathRank::kUnreached) visit(node);
      node++;
    });
  }

  template <typename Visit>
  void forEachStrongEdge(Node source, Visit visit) {
    if (source < kFirstHeapNode) {
      for (size_t at = 0; at < kRootGroupNames.size(); at++) {
        if (nodeOfGroup(static_cast<RootGroup>(at)) != source) continue;
        for (const Word root : heap_.roots.in(static_cast<RootGroup>(at)))
          visit(EdgeEnd{nodeOf(root)});
      }
      return;
    }
    const Subject subject = subjectOf(source);
    graph_.forEachEdge<EdgeNames::kLeftOut>(subject, [&](EdgeType type, uint32_t name, Word word) {
      if (type == EdgeType::kWeak) return;
      visit(type == EdgeType::kInternal && graph_.names.isPair(name)
                ? EdgeEnd{nodeOf(word), name, subject.type.kind == Kind::kWeakMapTable}
                : EdgeEnd{nodeOf(word)});
    });
  }

  template <typename Visit>
  void forEachNamedEdge(Node source, Visit visit) {
    if (source < kFirstHeapNode) return;
    graph_.forEachEdge<EdgeNames::kGiven>(subjectOf(source),
                                          [&](EdgeType type, uint32_t name, Word word) {
                                            if (!isNumbered(type)) visit(nodeOf(word), name + 1);
                                          });
  }

  // Finding an object by its number is slow, and most questions are about the latest.
  Subject subjectOf(Node node) {
    if (latest_.first != node) latest_ = {node, heap_.live.objectOf(node)};
    return graph_.subject(latest_.second);
  }

 private:
  [[nodiscard]] Node nodeOf(Word word) const {
    return isStrong(word) ? heap_.live.nodeOf(word) : kRoot;
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const HolderTree& tree_;
  std::unordered_map<Node, Node> referrers_;
  std::pair<Node, Word> latest_{kNone, 0};
};

}  // namespace heapline::walker

#include "core/graph/dominators.h"

#include <vector>

namespace heapline {
namespace {

// Nodes are renumbered in depth-first order, from 1, so that 0 can mean "none" in fresh pages.
using Number = uint32_t;
constexpr Number kRootNumber = 1;

class LengauerTarjan {
 public:
  LengauerTarjan(const HeapGraph& graph, const WeakMapPairs& pairs, Progress& progress)
      : graph_(graph),
        edges_(graph, pairs, progress),
        progress_(progress),
        numbers_(size_t{graph.nodeCount()} + 1),
        vertices_(size_t{graph.nodeCount()} + 1) {
    order_.reserve(graph.nodeCount());
    backEdges_.reserve(size_t{graph.edgeCount()} + 1);
    backEdges_.push({});
    stack_.reserve(graph.nodeCount());
  }

  DominatorTree run() {
    progress_.report("finding dominators", 0);
    search(kRoot, 0);
    if (order_.size() < graph_.nodeCount()) adoptUnreached();
    stack_ = {};
    progress_.report("finding dominators", 0.5);
    findDominators();
    backEdges_ = {};
    Column<Node>& parents = numbers_;
    for (size_t at = 0; at < order_.size(); at++)
      parents[order_[at]] = order_[vertices_[at + 1].link - 1];
    return {std::move(parents), std::move(order_)};
  }

 private:
  // One struct rather than four columns, because the algorithm reads these fields together, in an
  // order that misses the processor's cache.
  struct Vertex {
    Number ancestor;  // The parent in the search, until compression shortens it.
    Number semi;
    Number best;  // Has the least semidominator on the way to `ancestor`. 0 while it is searched.
    // First the list of back edges into the vertex, then the next in its bucket, then the result.
    uint32_t link;
  };
  struct BackEdge {
    Number source;
    uint32_t next;
  };
  struct Cursor {
    Node node;
    Edge edge;
    Number number;
    Number shared;  // The nearest on the way here, with itself, that may have several retainers.
  };

  Number discover(Node node, Number parent) {
    order_.push(node);
    const auto number = static_cast<Number>(order_.size());
    numbers_[node] = number;
    vertices_[number] = {parent, parent, 0, 0};
    return number;
  }

  [[gnu::flatten]] void search(Node start, Number parent) {
    size_t depth = 0;
    Cursor* const stack = stack_.begin();
    const Number first = discover(start, parent);
    Cursor at{start, graph_.firstEdge[start], first, first};
    for (;;) {
      if (at.edge == graph_.firstEdge[at.node + 1]) {
        vertices_[at.number].best = at.number;
        if (depth == 0) return;
        at = stack[--depth];
        continue;
      }
      const Edge edge = at.edge++;
      if (!edges_.counts(at.node, edge)) continue;
      const Node target = graph_.edgeTarget[edge];
      const bool mayBeShared = edges_.mayBeShared(target);
      if (const Number seen = mayBeShared ? numbers_[target] : 0; seen != 0) {
        addRetainer(seen, at, {stack, depth});
        continue;
      }
      stack[depth++] = at;
      const Number number = discover(target, at.number);
      at = {target, graph_.firstEdge[target], number, mayBeShared ? number : at.shared};
      progress_.poll(number);
    }
  }

  // An edge has to be stored only if an object with several retainers lies between its source and
  // the nearest ancestor of both ends, and it then counts as that object's. Otherwise that ancestor
  // is the best semidominator that the edge can give.
  void addRetainer(Number target, const Cursor& from, std::span<const Cursor> above) {
    Vertex& vertex = vertices_[target];
    if (from.number < target) {
      vertex.semi = std::min(vertex.semi, from.number);
    } else if (from.shared > target) {
      if (vertex.semi > kRootNumber && backEdges_[vertex.link].source != from.shared) {
        backEdges_.push(
            {from.shared, std::exchange(vertex.link, static_cast<uint32_t>(backEdges_.size()))});
      }
    } else if (vertex.semi > kRootNumber && vertices_[vertex.semi].best != 0) {
      vertex.semi = std::ranges::upper_bound(above, target, {}, &Cursor::number)[-1].number;
    }
  }

  // What is held only weakly hangs from the root with all that it retains. Any cycles left after
  // that hang from it node by node.
  void adoptUnreached() {
    std::vector<bool> isRetained(graph_.nodeCount());
    for (const Node node : graph_.nodes()) {
      if (numbers_[node] != 0) continue;
      for (const Edge edge : graph_.edges(node)) {
        if (edges_.counts(node, edge)) isRetained[graph_.edgeTarget[edge]] = true;
      }
    }
    for (const Node node : graph_.nodes()) {
      if (numbers_[node] == 0 && !isRetained[node]) search(node, kRootNumber);
    }
    for (const Node node : graph_.nodes()) {
      if (numbers_[node] != 0) continue;
      const Number number = discover(node, kRootNumber);
      vertices_[number].best = number;
    }
  }

  // The vertex with the least semidominator above `start`, among those numbered `linkedFrom` or
  // more.
  Number evaluate(Number start, Number linkedFrom) {
    for (Number at = start; vertices_[at].ancestor >= linkedFrom; at = vertices_[at].ancestor)
      path_.push_back(at);
    for (; !path_.empty(); path_.pop_back()) {
      Vertex& vertex = vertices_[path_.back()];
      const Vertex& above = vertices_[vertex.ancestor];
      if (vertices_[above.best].semi < vertices_[vertex.best].semi) vertex.best = above.best;
      vertex.ancestor = above.ancestor;
    }
    return vertices_[start].best;
  }

  void findDominators() {
    Column<Number>& buckets = numbers_;
    std::fill(buckets.begin(), buckets.end(), 0);
    const auto count = static_cast<Number>(order_.size());
    for (Number number = count; number >= kRootNumber; number--) {
      progress_.poll(number);
      for (Number waiting = buckets[number]; waiting != 0;) {
        const Number best = evaluate(waiting, number + 1);
        waiting =
            std::exchange(vertices_[waiting].link, vertices_[best].semi < number ? best : number);
      }
      if (number == kRootNumber) break;
      Vertex& vertex = vertices_[number];
      for (uint32_t edge = vertex.link; edge != 0 && vertex.semi > kRootNumber;
           edge = backEdges_[edge].next) {
        vertex.semi =
            std::min(vertex.semi, vertices_[evaluate(backEdges_[edge].source, number + 1)].semi);
      }
      // Most objects have one retainer, and need no bucket.
      vertex.link = vertex.semi == vertex.ancestor ? vertex.semi
                                                   : std::exchange(buckets[vertex.semi], number);
    }
    vertices_[kRootNumber].link = kRootNumber;
    for (Number number = kRootNumber + 1; number <= count; number++) {
      Vertex& vertex = vertices_[number];
      if (vertex.link != vertex.semi) vertex.link = vertices_[vertex.link].link;
    }
  }

  const HeapGraph& graph_;
  RetainingEdges edges_;
  Progress& progress_;
  Column<Number> numbers_;  // By node. Its pages serve again as buckets, and then as the result.
  Column<Vertex> vertices_;
  Column<Node> order_;
  Column<BackEdge> backEdges_;
  Column<Cursor> stack_;
  std::vector<Number> path_;
};

}  // namespace

DominatorTree computeDominators(const HeapGraph& graph, const WeakMapPairs& pairs,
                                Progress& progress) {
  return LengauerTarjan(graph, pairs, progress).run();
}

Column<uint64_t> computeRetainedSizes(const DominatorTree& tree, const SizeColumn& shallowSizes) {
  Column<uint64_t> retained(tree.order.size());
  for (size_t at = tree.order.size(); at-- > 0;) {
    const Node node = tree.order[at];
    retained[node] += shallowSizes[node];
    if (node != kRoot) retained[tree.parent[node]] += retained[node];
  }
  return retained;
}

}  // namespace heapline

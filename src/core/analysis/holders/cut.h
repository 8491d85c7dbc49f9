// Tries claims about memory on a graph: takes references away, marks again, and counts what is no
// longer reached. One pass over the references tries up to 16 cuts, with one bit of each object for
// each. It is a template so that it serves both a snapshot and V8's own memory.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/graph/heap_graph.h"

namespace heapline {

constexpr size_t kMaxCuts = 16;
using CutBits = uint16_t;

// All the edges from one object to another.
struct Reference {
  Node source;
  Node target = kNone;  // By default, to any.
};

struct Cut {
  std::vector<Reference> references;
  // Also the reference that leads to `like` in the tree, and the one of that name in each object of
  // that shape that hangs from `below`.
  Node like = kNone;
  Node below = kNone;
};

// Is told how many of the bytes that hung from a cut are kept by an object that did not.
using OnKept = std::function<void(size_t cut, Node keeper, uint64_t bytes)>;
// Returns the bytes that each cut frees.
using Cutter = std::function<std::vector<uint64_t>(std::span<const Cut>, const OnKept&)>;

// Where an edge leads. A WeakMap's value has one edge from its key and one from its table.
struct EdgeEnd {
  static constexpr uint64_t kNoPair = UINT64_MAX;
  Node target;
  uint64_t pair = kNoPair;  // The same for those two.
  bool isFromTable = false;
};

// Gives each object its ancestors' bits too.
template <typename Graph>
void passDown(Graph& graph, Column<CutBits>& bits) {
  std::vector<bool> isDone(graph.nodeCount());
  isDone[kRoot] = true;
  std::vector<std::pair<Node, Node>> way;
  for (Node node = 0; node < graph.nodeCount(); node++) {
    for (Node at = node; !isDone[at]; at = way.back().second) {
      isDone[at] = true;
      way.emplace_back(at, graph.parentOf(at));
    }
    for (; !way.empty(); way.pop_back()) {
      if (const CutBits above = bits[way.back().second]) bits[way.back().first] |= above;
    }
  }
}

// A Graph has a tree of paths that spans all that is alive, and these methods:
//   nodeCount(), parentOf(node), bytesOf(node), shapeOf(node), weakTables()
//   isDeep(node), if its parent in the tree stands for some ancestor
//   forEachLive(visit(node))
//   forEachStrongEdge(node, visit(EdgeEnd))
//   forEachNamedEdge(node, visit(target, a hash of the name))
//
// Only what hangs from a reference in the tree can lose all its paths. So that much is put in
// doubt, and is marked again from the objects that are not.
template <typename Graph>
class Cutting {
 public:
  Cutting(Graph& graph, std::span<const Cut> cuts)
      : graph_(graph), cuts_(cuts), doubts_(graph.nodeCount()), isSource_(graph.nodeCount()) {
    for (size_t at = 0; at < cuts.size(); at++) {
      for (const auto [source, target] : cuts[at].references) add(source, target, bitOf(at));
    }
    addLikeReferences();
    std::sort(references_.begin(), references_.end());
    doubtWhatHangs();
  }

  std::vector<uint64_t> freedBytes(const OnKept& onKept) {
    graph_.forEachLive([&](Node keeper) {
      Totals kept{};
      keepTargetsOf(keeper, kept);
      if (open_.empty()) return;
      while (!open_.empty()) {
        const Node source = open_.back();
        open_.pop_back();
        keepTargetsOf(source, kept);
      }
      for (size_t at = 0; onKept && at < cuts_.size(); at++) {
        if (kept[at] > 0) onKept(at, keeper, kept[at]);
      }
    });
    Totals freed{};
    graph_.forEachLive([&](Node node) { addBytes(node, doubts_[node], freed); });
    return {freed.begin(), freed.begin() + static_cast<ptrdiff_t>(cuts_.size())};
  }

 private:
  using Bits = CutBits;
  using Totals = std::array<uint64_t, kMaxCuts>;
  struct CutReference {
    Node source;
    Node target;
    Bits cuts;
    bool operator<(const CutReference& other) const {
      return std::pair(source, target) < std::pair(other.source, other.target);
    }
  };
  // The cuts under which each end of a WeakMap's pair is known to live.
  struct LiveEnds {
    Bits key = 0;
    Bits table = 0;
  };

  static constexpr Bits bitOf(size_t cut) { return static_cast<Bits>(1U << cut); }

  void add(Node source, Node target, Bits cuts) {
    references_.push_back({source, target, cuts});
    isSource_[source] = true;
  }

  [[nodiscard]] Bits cutsOf(Node source, Node target) const {
    Bits cuts = 0;
    for (const Node wanted : {target, kNone}) {
      const auto [first, end] =
          std::equal_range(references_.begin(), references_.end(), CutReference{source, wanted, 0});
      for (auto one = first; one != end; ++one) cuts |= one->cuts;
    }
    return cuts;
  }

  void addLikeReferences() {
    struct Model {
      Bits cut;
      uint64_t shape;
      uint64_t name = 0;
    };
    std::vector<Model> models;
    for (size_t at = 0; at < cuts_.size(); at++) {
      if (cuts_[at].like == kNone) continue;
      const Node source = graph_.parentOf(cuts_[at].like);
      Model& model = models.emplace_back(Model{bitOf(at), graph_.shapeOf(source)});
      graph_.forEachNamedEdge(source, [&](Node target, uint64_t name) {
        if (target == cuts_[at].like && model.name == 0) model.name = name;
      });
      doubts_[cuts_[at].below] |= model.cut;
    }
    if (models.empty()) return;
    passDown(graph_, doubts_);
    graph_.forEachLive([&](Node source) {
      for (const Model& model : models) {
        if ((doubts_[source] & model.cut) == 0 || graph_.shapeOf(source) != model.shape) continue;
        graph_.forEachNamedEdge(source, [&](Node target, uint64_t name) {
          if (name == model.name) add(source, target, model.cut);
        });
      }
    });
    doubts_ = Column<Bits>(graph_.nodeCount());
  }

  void doubtWhatHangs() {
    std::unordered_map<Node, Bits> ofDeep;  // By their parent.
    for (size_t at = 0; at < references_.size(); at++) {
      const Node source = references_[at].source;
      if (at > 0 && references_[at - 1].source == source) continue;
      graph_.forEachStrongEdge(source, [&](const EdgeEnd& end) {
        if (graph_.parentOf(end.target) == source)
          doubts_[end.target] |= cutsOf(source, end.target);
        if (graph_.isDeep(end.target))
          ofDeep[graph_.parentOf(end.target)] |= cutsOf(source, end.target);
      });
    }
    for (Node node = 0; !ofDeep.empty() && node < graph_.nodeCount(); node++) {
      if (graph_.isDeep(node)) doubts_[node] |= ofDeep[graph_.parentOf(node)];
    }
    passDown(graph_, doubts_);
    // A WeakMap's value hangs from its key in the tree, but goes with its table too.
    bool hasMore = false;
    for (const Node table : graph_.weakTables()) {
      if (doubts_[table] == 0) continue;
      graph_.forEachStrongEdge(table, [&](const EdgeEnd& end) {
        if (!end.isFromTable || (doubts_[table] & ~doubts_[end.target]) == 0) return;
        doubts_[end.target] |= doubts_[table];
        hasMore = true;
      });
    }
    if (hasMore) passDown(graph_, doubts_);
  }

  void keepTargetsOf(Node source, Totals& kept) {
    graph_.forEachStrongEdge(source, [&](const EdgeEnd& end) {
      if (doubts_[end.target] == 0) return;
      auto live = static_cast<Bits>(~doubts_[source]);
      if (end.pair != EdgeEnd::kNoPair) {
        LiveEnds& ends = liveEnds_[end.pair];
        (end.isFromTable ? ends.table : ends.key) |= live;
        live = ends.table & ends.key;
      }
      live &= doubts_[end.target];
      if (live != 0 && isSource_[source]) live &= static_cast<Bits>(~cutsOf(source, end.target));
      if (live == 0) return;
      doubts_[end.target] ^= live;
      addBytes(end.target, live, kept);
      open_.push_back(end.target);
    });
  }

  void addBytes(Node node, Bits cuts, Totals& totals) {
    const uint64_t bytes = cuts == 0 ? 0 : graph_.bytesOf(node);
    for (; cuts != 0; cuts &= cuts - 1) totals[std::countr_zero(cuts)] += bytes;
  }

  Graph& graph_;
  const std::span<const Cut> cuts_;
  Column<Bits> doubts_;  // By node: the cuts under which no path to it is known.
  std::vector<bool> isSource_;
  std::vector<CutReference> references_;
  std::vector<Node> open_;  // Kept, with edges that have yet to be followed.
  std::unordered_map<uint64_t, LiveEnds> liveEnds_;
};

}  // namespace heapline

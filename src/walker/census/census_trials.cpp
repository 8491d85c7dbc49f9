#include "walker/census/census_trials.h"

#include <cmath>

#include "core/analysis/growth/growth.h"
#include "core/analysis/holders/suspects.h"
#include "core/analysis/holders/trials.h"

namespace heapline::walker {
namespace {

constexpr size_t kMostLarge = 5;
constexpr size_t kMostGrowing = 6;
constexpr size_t kMostWithLinks = 3;
constexpr uint32_t kMinSamples = 3;

// See Cutting in cut.h.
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

 private:
  [[nodiscard]] Node nodeOf(Word word) const {
    return isStrong(word) ? heap_.live.nodeOf(word) : kRoot;
  }
  // Finding an object by its number is slow, and most questions are about the latest.
  Subject subjectOf(Node node) {
    if (latest_.first != node) latest_ = {node, heap_.live.objectOf(node)};
    return graph_.subject(latest_.second);
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const HolderTree& tree_;
  std::unordered_map<Node, Node> referrers_;
  std::pair<Node, Word> latest_{kNone, 0};
};

// Takes cuts in the census's terms, and answers in them.
Cutter cutterFor(std::span<const Node> objectOfNode, LiveGraph& live, const HolderTree& tree) {
  std::unordered_map<Node, Node> shown;
  for (Node node = 0; node < objectOfNode.size(); node++) shown.emplace(objectOfNode[node], node);
  return [objectOfNode, shown = std::move(shown), &live, &tree](std::span<const Cut> cuts,
                                                                const OnKept& onKept) {
    const auto objectOf = [&](Node node) { return node == kNone ? kNone : objectOfNode[node]; };
    std::vector<Cut> own;
    for (const Cut& cut : cuts) {
      Cut& one = own.emplace_back();
      if (objectOf(cut.below) != kNone) one = {{}, objectOf(cut.like), objectOf(cut.below)};
      for (const auto [source, target] : cut.references) {
        if (objectOf(source) != kNone && (target == kNone || objectOf(target) != kNone))
          one.references.push_back({objectOf(source), objectOf(target)});
      }
    }
    return Cutting(live, own).freedBytes([&](size_t cut, Node keeper, uint64_t bytes) {
      while (!shown.contains(keeper)) keeper = tree.parentOf(keeper);
      onKept(cut, shown.at(keeper), bytes);
    });
  };
}

// The holders of most samples, with the bytes that those stand for.
std::vector<Claim> findGrowing(const PiledHeap& heap, double samplingInterval) {
  const HeapGraph& graph = heap.paths.graph;
  Column<uint64_t> bornBytes(graph.nodeCount());
  std::vector<uint32_t> samples(heap.piles.all.size());
  std::vector<uint64_t> bytes(samples.size());
  for (const Node node : heap.paths.tree.order) {
    bornBytes[node] = std::llround(birthsOf(graph, node, samplingInterval) *
                                   static_cast<double>(graph.nodeBytes[node]));
    if (bornBytes[node] == 0 || heap.pileOf(node) == kNone) continue;
    samples[heap.pileOf(node)]++;
    bytes[heap.pileOf(node)] += bornBytes[node];
  }
  std::vector<uint32_t> piles;
  for (uint32_t pile = 0; pile < samples.size(); pile++) {
    if (samples[pile] >= kMinSamples) piles.push_back(pile);
  }
  std::ranges::stable_sort(piles, std::greater(), [&](uint32_t pile) { return bytes[pile]; });
  piles.resize(std::min(piles.size(), kMostGrowing));
  const Weights weights(heap.paths.tree, std::move(bornBytes));
  std::vector<Claim> claims;
  claims.reserve(piles.size());
  for (const uint32_t pile : piles) {
    const Node top = heap.piles.all[pile].top;
    claims.push_back(
        {findHolder(heap.paths, weights, top, 2 * bytes[pile] > weights.below(top)), bytes[pile]});
  }
  return claims;
}

}  // namespace

std::vector<Trial> tryCensus(const Heap& census, std::span<const Node> objectOfNode,
                             GraphView& graph, const HolderTree& tree, const CensusOrder& order) {
  Progress progress;
  const HeapPaths paths(census, census.readablePaths(progress));
  const PiledHeap piled(paths, progress);
  std::vector<Claim> claims;
  if (!order.profile.samples.empty())
    claims = findGrowing(piled, static_cast<double>(order.profile.notes.interval));
  for (const Suspect& suspect : findSuspects(piled, order.standsAlone() ? kMostLarge : 0)) {
    const auto isKnown = [&](const Claim& claim) {
      return paths.ownerOf(claim.holder.node) == paths.ownerOf(suspect.holder.node);
    };
    if (std::ranges::none_of(claims, isKnown)) claims.push_back({suspect.holder, suspect.bytes});
  }
  if (claims.empty()) return {};
  std::array<std::vector<HeavyLink>, kMostWithLinks> links;
  for (size_t at = 0; at < std::min(claims.size(), links.size()); at++) {
    links[at] = describeContents(paths, paths.ownerOf(claims[at].holder.node)).heavyLinks;
    claims[at].links = links[at];
  }
  LiveGraph live(graph, tree);
  return tryClaims(paths, claims, cutterFor(objectOfNode, live, tree), progress);
}

}  // namespace heapline::walker

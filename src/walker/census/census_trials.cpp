#include "walker/census/census_trials.h"

#include <cmath>

#include "core/analysis/growth/growth.h"
#include "core/analysis/holders/suspects.h"
#include "core/analysis/holders/trials.h"
#include "walker/census/census_classes.h"

namespace heapline::walker {
namespace {

constexpr size_t kMostLarge = 5;
constexpr size_t kMostGrowing = 6;
constexpr size_t kMostWithLinks = 3;
constexpr uint32_t kMinSamples = 3;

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
                             GraphView& graph, const HolderTree& tree, const CensusNames& names,
                             const CensusOrder& order) {
  Progress progress;
  const HeapPaths paths(census, census.readablePaths(progress));
  const PiledHeap piled(paths, progress);
  std::vector<Claim> claims;
  if (!order.profile.samples.empty())
    claims = findGrowing(piled, static_cast<double>(order.profile.notes.interval));
  std::vector<Node> growing;
  growing.reserve(claims.size());
  for (const Claim& claim : claims)
    growing.push_back(objectOfNode[paths.ownerOf(claim.holder.node)]);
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
  std::vector<Trial> trials =
      tryClaims(paths, claims, cutterFor(objectOfNode, live, tree), progress);
  if (growing.empty()) return trials;
  auto classes = countClassesBelow(growing, live, graph, names);
  for (size_t at = 0; at < classes.size(); at++) trials[at].classes = std::move(classes[at]);
  return trials;
}

}  // namespace heapline::walker

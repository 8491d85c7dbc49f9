#include "core/analysis/holders/trials.h"

#include <map>

#include "core/analysis/holders/piles.h"
#include "core/analysis/holders/snapshot_cutter.h"

namespace heapline {
namespace {

// Each takes another pass over the heap, so a large one gets fewer.
constexpr size_t kMaxSharers = 7, kMinSharers = 2;
constexpr uint64_t kAffordableBytes = uint64_t{256} << 20U;
// Less than this part of a claim's bytes is not worth a word.
constexpr uint64_t kNotableOneIn = 5;

// The same for that reference in any entry, and in any tree of paths.
uint64_t signOf(const HeapPaths& paths, const HeavyLink& link) {
  const Node target = link.path.back().node;
  return mixHashes(hashKind(paths.graph, paths.tree.parent[target]),
                   hashLink(paths.linkInto(target)));
}

// A chain or a string is let go of by its owner, at both ends. Anything else is emptied.
void addReferences(const HeapPaths& paths, Holder holder, Cut& cut) {
  const HeapGraph& graph = paths.graph;
  if (!holder.isChain && !isText(graph.nodeType[holder.node]))
    return cut.references.push_back({paths.ownerOf(holder.node)});
  const Node owner = paths.tree.parent[holder.node];
  for (const Edge edge : graph.edges(owner)) {
    const Node target = graph.edgeTarget[edge];
    const bool isOtherEnd = holder.isChain && paths.tree.via[target] == edge &&
                            slotOf(paths, target).field == slotOf(paths, holder.node).field;
    if (target == holder.node || isOtherEnd) cut.references.push_back({owner, target});
  }
}

uint64_t bytesBelow(const HeapPaths& paths, Node top) {
  uint64_t bytes = 0;
  for (std::vector<Node> open{top}; !open.empty();) {
    const Node node = open.back();
    open.pop_back();
    bytes += paths.graph.nodeBytes[node];
    for (const Edge edge : paths.graph.edges(node)) {
      const Node target = paths.graph.edgeTarget[edge];
      if (paths.tree.via[target] == edge) open.push_back(target);
    }
  }
  return bytes;
}

class Trying {
 public:
  Trying(const HeapPaths& paths, std::span<const Claim> claims, const Progress& progress)
      : paths_(paths), claims_(claims), progress_(progress), trials_(claims.size()) {
    for (size_t at = 0; at < claims.size(); at++) {
      const Claim& claim = claims[at];
      trials_[at].holder = paths.graph.nodeId[paths.ownerOf(claim.holder.node)];
      if (claim.bytes > 0) addReferences(paths, claim.holder, open_.emplace_back(Test{at}).cut);
      for (const HeavyLink& link : claim.links) {
        if (isNativeContext(paths.graph, link.path.back().node)) continue;
        open_.push_back({at, {{}, link.path.back().node, claim.holder.node}, &link});
      }
    }
  }

  std::vector<Trial> run(const Cutter& cutter) {
    while (!open_.empty()) {
      progress_.throwIfCancelled();
      const auto end = open_.begin() + static_cast<ptrdiff_t>(std::min(open_.size(), kMaxCuts));
      const std::vector<Test> tests(open_.begin(), end);
      open_.erase(open_.begin(), end);
      std::vector<Cut> cuts;
      cuts.reserve(tests.size());
      for (const Test& test : tests) cuts.push_back(test.cut);
      std::vector<std::vector<Kept>> kept(tests.size());
      const std::vector<uint64_t> freed = cutter(cuts, [&](size_t at, Node keeper, uint64_t bytes) {
        if (!kept[at].empty() && kept[at].back().keeper == keeper) {
          kept[at].back().bytes += bytes;
        } else if (tests[at].link == nullptr) {
          kept[at].push_back({keeper, bytes});
        }
      });
      for (size_t at = 0; at < tests.size(); at++) note(tests[at], freed[at], kept[at]);
    }
    return std::move(trials_);
  }

 private:
  struct Test {
    size_t claim;
    Cut cut = {};
    const HeavyLink* link = nullptr;  // Or else it empties the holder, and its sharers so far.
  };
  struct Kept {
    Node keeper = kNone;
    uint64_t bytes = 0;
  };

  void note(const Test& test, uint64_t freed, const std::vector<Kept>& kept) {
    Trial& trial = trials_[test.claim];
    if (test.link != nullptr) {
      trial.freedShareOfLink[signOf(paths_, *test.link)] =
          static_cast<double>(freed) / static_cast<double>(bytesBelow(paths_, test.cut.below));
      return;
    }
    (trial.sharers.empty() ? trial.freesBytes : trial.sharers.back().freesTogetherBytes) = freed;
    const auto found = findSharer(kept, claims_[test.claim].bytes / kNotableOneIn);
    if (!found) return;
    const auto [keeper, holder] = *found;
    const ObjectId id = paths_.graph.nodeId[paths_.ownerOf(holder.node)];
    // It was emptied and still keeps as much, so it was the wrong part of its pile.
    if (!trial.sharers.empty() && trial.sharers.back().holder == id)
      return trial.sharers.pop_back();
    if (id == trial.holder || trial.sharers.size() == mostSharers_ ||
        std::ranges::count(trial.sharers, id, &Trial::Sharer::holder) > 0)
      return;
    trial.sharers.push_back({id, paths_.graph.nodeId[keeper], 0});
    addReferences(paths_, holder, open_.emplace_back(test).cut);
  }

  // The holder that keeps most of what has stayed, with the object in it that keeps most.
  std::optional<std::pair<Node, Holder>> findSharer(const std::vector<Kept>& kept,
                                                    uint64_t minBytes) {
    uint64_t allBytes = 0;
    for (const Kept& one : kept) allBytes += one.bytes;
    if (allBytes <= minBytes) return std::nullopt;
    if (!piled_) piled_.emplace(paths_, progress_);
    std::map<uint32_t, std::pair<uint64_t, Kept>> byPile;
    for (const Kept& one : kept) {
      auto& [bytes, most] = byPile[piled_->pileOf(one.keeper)];
      bytes += one.bytes;
      if (one.bytes > most.bytes) most = one;
    }
    byPile.erase(kNone);
    const auto most =
        std::ranges::max_element(byPile, {}, [](const auto& one) { return one.second.first; });
    if (most == byPile.end() || most->second.first <= minBytes) return std::nullopt;
    return std::pair(most->second.second.keeper, piled_->holderOf(most->first));
  }

  const HeapPaths& paths_;
  const std::span<const Claim> claims_;
  const Progress& progress_;
  const size_t mostSharers_ = std::clamp<uint64_t>(
      kAffordableBytes / (1 + paths_.heap.retainedBytes[kRoot]), kMinSharers, kMaxSharers);
  std::vector<Trial> trials_;
  std::vector<Test> open_;
  std::optional<PiledHeap> piled_;
};

}  // namespace

std::vector<Trial> tryClaims(const HeapPaths& paths, std::span<const Claim> claims,
                             const Cutter& cutter, const Progress& progress) {
  return Trying(paths, claims, progress).run(cutter);
}

std::vector<std::optional<Trial>> trialsOf(const HeapPaths& paths, std::span<const Claim> claims,
                                           const Progress& progress) {
  if (!paths.graph.isCensus()) {
    const std::vector<Trial> tried = tryClaims(paths, claims, snapshotCutter(paths), progress);
    return {tried.begin(), tried.end()};
  }
  const std::vector<Trial>& made = paths.graph.notes.value().trials;
  std::vector<std::optional<Trial>> trials;
  for (const Claim& claim : claims) {
    const auto found = std::ranges::find(made, paths.graph.nodeId[paths.ownerOf(claim.holder.node)],
                                         &Trial::holder);
    trials.push_back(found == made.end() ? std::nullopt : std::optional(*found));
  }
  return trials;
}

std::vector<NamedSharer> nameSharers(const HeapPaths& paths, const Trial& trial) {
  std::vector<NamedSharer> named;
  for (const Trial::Sharer& sharer : trial.sharers) {
    const Node node = paths.heap.nodeWithId(sharer.holder);
    named.push_back(
        {nameHolder(paths, node, false), foldedPath(paths, node), sharer.freesTogetherBytes});
  }
  return named;
}

void noteFreedShares(const HeapPaths& paths, const Trial& trial, std::span<HeavyLink> links) {
  for (HeavyLink& link : links) {
    const auto found = trial.freedShareOfLink.find(signOf(paths, link));
    if (found != trial.freedShareOfLink.end()) link.freedShare = found->second;
  }
}

}  // namespace heapline

#include "core/analysis/holders/piles.h"

#include <algorithm>
#include <map>

namespace heapline {
namespace {

// Any Node process has piles up to these sizes, so a suspect has to reach both.
constexpr uint64_t kMinSuspectBytes = uint64_t{256} << 10U;
constexpr uint64_t kMinSuspectOneIn = 50;
constexpr size_t kMaxCandidates = 64;

Column<uint64_t> allBytes(const HeapGraph& graph) {
  Column<uint64_t> bytes(graph.nodeCount());
  for (const Node node : graph.nodes()) bytes[node] = graph.nodeBytes[node];
  return bytes;
}

}  // namespace

Piles::Piles(const HeapPaths& paths, const Places& places,
             const std::unordered_set<uint64_t>& keysWithSeveral)
    : weights(paths.tree, allBytes(paths.graph)) {
  ofPlace.reserve(places.all.size());
  for (const Place& place : places.all) {
    const bool isNamedOnce =
        place.count <= 1 && !place.isEntry && !keysWithSeveral.contains(place.key);
    if (!isNamedOnce) {
      ofPlace.push_back(ofPlace[place.parent]);
    } else if (place.first == kRoot || paths.tree.rank[place.first] == PathRank::kInternal) {
      ofPlace.push_back(kNone);
    } else {
      ofPlace.push_back(static_cast<uint32_t>(all.size()));
      all.push_back({place.key, place.first});
    }
    if (ofPlace.back() == kNone) continue;
    all[ofPlace.back()].count += place.count;
    all[ofPlace.back()].bytes += place.bytes;
  }
}

std::vector<Suspect> findSuspects(const HeapPaths& paths, size_t limit, const Progress& progress) {
  Piles piles(paths, Places(paths, progress));
  std::sort(piles.all.begin(), piles.all.end(),
            [](const Pile& a, const Pile& b) { return a.bytes > b.bytes; });
  const uint64_t minBytes =
      std::max(kMinSuspectBytes, paths.heap.retainedBytes[kRoot] / kMinSuspectOneIn);
  std::vector<Suspect> suspects;
  std::map<std::pair<Node, uint64_t>, size_t>
      bySlot;  // Joins the two halves of a doubly linked list.
  for (size_t at = 0;
       at < std::min(piles.all.size(), kMaxCandidates) && piles.all[at].bytes >= minBytes / 2;
       at++) {
    const Pile& pile = piles.all[at];
    // Weight that belongs to other piles must not pull the holder away from this one.
    const uint64_t below = piles.weights.below(pile.top);
    const Holder holder =
        findHolder(paths, piles.weights, pile.top, pile.bytes >= below - below / 5);
    const Node node = paths.ownerOf(holder.node);
    const Slot slot = holder.isChain ? slotOf(paths, holder.node) : Slot{node, kEntryHash};
    const auto [entry, isNew] = bySlot.try_emplace({slot.owner, slot.field}, suspects.size());
    if (isNew) suspects.push_back({node, nameHolder(paths, node, false), 0, 0});
    suspects[entry->second].count += pile.count;
    suspects[entry->second].bytes += pile.bytes;
  }
  std::erase_if(suspects, [&](const Suspect& suspect) { return suspect.bytes < minBytes; });
  std::stable_sort(suspects.begin(), suspects.end(),
                   [](const Suspect& a, const Suspect& b) { return a.bytes > b.bytes; });
  if (suspects.size() > limit) suspects.resize(limit);
  return suspects;
}

}  // namespace heapline

#include "core/analysis/holders/suspects.h"

#include <algorithm>
#include <map>

#include "core/analysis/holders/cut.h"
#include "core/analysis/holders/piles.h"

namespace heapline {
namespace {

// Any Node process has piles up to these sizes, so a suspect has to reach both.
constexpr uint64_t kMinSuspectBytes = uint64_t{256} << 10U;
constexpr uint64_t kMinSuspectOneIn = 50;
constexpr size_t kMaxCandidates = 64;
constexpr size_t kMaxSharers = 3;
// Less than this part of a suspect's bytes is not worth a word.
constexpr uint64_t kNotableOneIn = 5;

std::optional<uint64_t> countEntries(const HeapGraph& graph, Node holder) {
  const std::string_view name = graph.name(holder);
  const Node table = graph.internalTarget(holder, "table");
  if (graph.nodeType[holder] != NodeType::kObject || name.starts_with("Weak") ||
      (table == kNone && name != "Array"))
    return std::nullopt;
  uint64_t entries = 0;
  int64_t lastSlot = -2;
  for (const Edge edge : graph.edges(table == kNone ? holder : table)) {
    if (table == kNone) {
      entries += graph.edgeType[edge] == EdgeType::kElement ? 1 : 0;
    } else if (const auto slot = slotNumberOf(graph, edge)) {
      // A Map's value is in the slot after its key, and a gap comes before the next key.
      entries += *slot == lastSlot + 1 ? 0 : 1;
      lastSlot = *slot;
    }
  }
  return entries > 0 ? std::optional(entries) : std::nullopt;
}

class Search {
 public:
  Search(const HeapPaths& paths, const Progress& progress)
      : paths_(paths), progress_(progress), places_(paths, progress), piles_(paths, places_) {}

  std::vector<Suspect> largest(size_t limit) {
    const uint64_t minBytes =
        std::max(kMinSuspectBytes, paths_.heap.retainedBytes[kRoot] / kMinSuspectOneIn);
    std::vector<uint32_t> candidates;
    for (uint32_t pile = 0; pile < piles_.all.size(); pile++) {
      if (piles_.all[pile].bytes >= minBytes / 2) candidates.push_back(pile);
    }
    std::ranges::stable_sort(candidates, std::greater(),
                             [&](uint32_t at) { return piles_.all[at].bytes; });
    candidates.resize(std::min(candidates.size(), kMaxCandidates));

    std::vector<std::pair<Suspect, Holder>> found;
    std::map<std::pair<Node, uint64_t>, size_t> bySlot;  // Joins a doubly linked list's two halves.
    for (const uint32_t pile : candidates) {
      const Holder holder = holderOf(pile);
      const Node node = paths_.ownerOf(holder.node);
      const Slot slot = holder.isChain ? slotOf(paths_, holder.node) : Slot{node, kEntryHash};
      const auto [entry, isNew] = bySlot.try_emplace({slot.owner, slot.field}, found.size());
      if (isNew) found.push_back({{node, nameHolder(paths_, node, false)}, holder});
      found[entry->second].first.count += piles_.all[pile].count;
      found[entry->second].first.bytes += piles_.all[pile].bytes;
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& one) { return one.first.bytes; });

    std::vector<Suspect> suspects;
    for (auto& [suspect, holder] : found) {
      if (suspect.bytes < minBytes || suspects.size() == limit) break;
      if (canBeCut(paths_.graph)) tryEmptying(suspect, holder);
      suspects.push_back(std::move(suspect));
    }
    return suspects;
  }

 private:
  [[nodiscard]] Holder holderOf(uint32_t position) const {
    const Pile& pile = piles_.all[position];
    // Weight that belongs to other piles must not pull the holder away from this one.
    const uint64_t below = piles_.weights.below(pile.top);
    return findHolder(paths_, piles_.weights, pile.top, pile.bytes >= below - below / 5);
  }

  // A chain or a string is let go of by its owner, at both ends. Anything else is emptied.
  void addReferences(Holder holder, std::vector<Reference>& references) const {
    const HeapGraph& graph = paths_.graph;
    const bool isLetGo = holder.isChain || isText(graph.nodeType[holder.node]);
    const Node source = isLetGo ? paths_.tree.parent[holder.node] : paths_.ownerOf(holder.node);
    for (const Edge edge : graph.edges(source)) {
      const Node target = graph.edgeTarget[edge];
      const bool isOtherEnd = holder.isChain && paths_.tree.via[target] == edge &&
                              slotOf(paths_, target).field == slotOf(paths_, holder.node).field;
      if (!isLetGo || target == holder.node || isOtherEnd) references.push_back({source, edge});
    }
  }

  // Empties it, and then with it whichever other holder keeps most of what has stayed.
  void tryEmptying(Suspect& suspect, Holder holder) const {
    const uint64_t notable = suspect.bytes / kNotableOneIn;
    if (!holder.isChain) suspect.entries = countEntries(paths_.graph, suspect.node);
    std::vector<Reference> references;
    for (Holder next = holder;;) {
      progress_.poll(0);
      addReferences(next, references);
      std::map<uint32_t, uint64_t> keptByPile;
      const uint64_t freed = bytesFreedBy(paths_, references, [&](Node keeper, Node kept) {
        keptByPile[piles_.ofPlace[places_.ofNode[keeper]]] += piles_.weights.below(kept);
      });
      (suspect.sharers.empty() ? suspect.freesBytes.emplace()
                               : suspect.sharers.back().freesTogetherBytes) = freed;
      keptByPile.erase(kNone);
      const auto most =
          std::ranges::max_element(keptByPile, {}, [](const auto& one) { return one.second; });
      if (most == keptByPile.end() || most->second < notable ||
          suspect.sharers.size() == kMaxSharers)
        break;
      next = holderOf(most->first);
      const Node node = paths_.ownerOf(next.node);
      if (node == suspect.node || std::ranges::count(suspect.sharers, node, &Sharer::node) > 0)
        break;
      suspect.sharers.push_back({node, nameHolder(paths_, node, false), 0});
    }
  }

  const HeapPaths& paths_;
  const Progress& progress_;
  const Places places_;
  const Piles piles_;
};

}  // namespace

std::vector<Suspect> findSuspects(const HeapPaths& paths, size_t limit, const Progress& progress) {
  return Search(paths, progress).largest(limit);
}

}  // namespace heapline

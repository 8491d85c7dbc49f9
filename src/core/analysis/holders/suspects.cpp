#include "core/analysis/holders/suspects.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/analysis/holders/numbers_around.h"

namespace heapline {
namespace {

// A suspect has to reach both of these.
constexpr uint64_t kMinSuspectBytes = uint64_t{256} << 10U;
constexpr uint64_t kMinSuspectOneIn = 50;
// Node's own tables, such as those of its modules and its errors, take up to 650 KB at the start.
constexpr uint64_t kMinBytesInNode = uint64_t{1} << 20U;
constexpr size_t kMaxCandidates = 64;

uint64_t entriesInCensus(const HeapGraph& graph, Node holder) {
  const std::string text =
      numbersOf(graph, holder)[graph.name(holder) == "Array" ? "length" : "size"];
  uint64_t entries = 0;
  std::from_chars(text.data(), text.data() + text.size(), entries);
  return entries;
}

uint64_t entriesInSnapshot(const HeapGraph& graph, Node holder, Node table) {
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
  return entries;
}

}  // namespace

std::optional<uint64_t> countEntries(const HeapGraph& graph, Node holder) {
  const std::string_view name = graph.name(holder);
  const Node table = graph.internalTarget(holder, "table");
  if (graph.nodeType[holder] != NodeType::kObject || name.starts_with("Weak") ||
      (table == kNone && name != "Array"))
    return std::nullopt;
  const uint64_t entries =
      graph.isCensus() ? entriesInCensus(graph, holder) : entriesInSnapshot(graph, holder, table);
  return entries > 0 ? std::optional(entries) : std::nullopt;
}

std::vector<Suspect> findSuspects(const PiledHeap& heap, size_t limit) {
  const std::vector<Pile>& piles = heap.piles.all;
  const uint64_t minBytes =
      std::max(kMinSuspectBytes, heap.paths.heap.retainedBytes[kRoot] / kMinSuspectOneIn);
  std::vector<uint32_t> candidates;
  for (uint32_t pile = 0; pile < piles.size(); pile++) {
    if (piles[pile].bytes >= minBytes / 2) candidates.push_back(pile);
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](uint32_t at) { return piles[at].bytes; });
  candidates.resize(std::min(candidates.size(), kMaxCandidates));

  std::vector<Suspect> found;
  std::map<std::pair<Node, uint64_t>, size_t> bySlot;  // Joins a doubly linked list's two halves.
  for (const uint32_t pile : candidates) {
    const Holder holder = heap.holderOf(pile);
    const Slot slot = holder.isChain ? slotOf(heap.paths, holder.node)
                                     : Slot{heap.paths.ownerOf(holder.node), kEntryHash};
    const auto [entry, isNew] = bySlot.try_emplace({slot.owner, slot.field}, found.size());
    if (isNew) found.push_back({holder});
    found[entry->second].count += piles[pile].count;
    found[entry->second].bytes += piles[pile].bytes;
  }
  std::ranges::stable_sort(found, std::greater(), &Suspect::bytes);
  std::erase_if(found, [&](const Suspect& suspect) {
    const Node node = heap.paths.ownerOf(suspect.holder.node);
    // That is only V8's heading for all the kinds of roots.
    if (suspect.bytes < minBytes || heap.paths.graph.name(node) == "(GC roots)") return true;
    return suspect.bytes < kMinBytesInNode && scriptOfHolder(heap.paths, node).starts_with("node:");
  });
  found.resize(std::min(found.size(), limit));
  return found;
}

}  // namespace heapline

#include "core/analysis/holders/freed_holders.h"

namespace heapline {
namespace {

// A holder is one of many if another owner in the same place let go of an object that weighs at
// least an eighth of the heaviest.
constexpr uint64_t kComparablePart = 8;

}  // namespace

std::vector<FreedHolder> findFreedHolders(const Growth& growth, const IdMatch& match) {
  const HeapPaths before = growth.pathsBefore();
  const std::vector<HolderGrowth>& holders = growth.holders();
  Column<uint64_t> deadBytes(before.graph.nodeCount());
  std::vector<Node> released;  // The dead objects that a surviving one referred to.
  for (const Node node : before.tree.order) {
    const uint32_t at = growth.holderOfDead(node);
    if (at == kNone || holders[at].bytesDelta >= 0 || match.inBefore[holders[at].example] == kNone)
      continue;
    deadBytes[node] = before.graph.nodeBytes[node];
    if (match.inAfter[before.tree.parent[node]] != kNone) released.push_back(node);
  }
  const Weights weights(before.tree, std::move(deadBytes));

  std::vector<FreedHolder> freed(holders.size());
  for (const Node node : released) {
    Node& example = freed[growth.holderOfDead(node)].example;
    if (example == kNone || weights.below(node) > weights.below(example)) example = node;
  }
  std::vector<Node> owners(holders.size(), kNone);
  for (size_t at = 0; at < freed.size(); at++) {
    if (freed[at].example == kNone) continue;
    const Slot slot = slotOf(before, freed[at].example);
    const bool isField = slot.field != kEntryHash;
    const Node holder =
        isField ? findHolder(before, weights, freed[at].example, true).node : slot.owner;
    const bool isBehindCell = isStorage(before.graph, holder) && before.linkInto(holder).isInCode();
    freed[at].holder = isBehindCell ? holder : before.ownerOf(holder);
    owners[at] = slot.owner;
  }
  for (const Node node : released) {
    const uint32_t at = growth.holderOfDead(node);
    FreedHolder& one = freed[at];
    if (one.isOneOfMany || holders[at].isChain ||
        weights.below(node) < weights.below(one.example) / kComparablePart ||
        before.tree.parent[node] == before.tree.parent[one.example])
      continue;
    one.isOneOfMany = slotOf(before, node).owner != owners[at];
  }
  return freed;
}

}  // namespace heapline

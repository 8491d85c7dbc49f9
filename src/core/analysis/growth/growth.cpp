#include "core/analysis/growth/growth.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/analysis/allocations/allocations.h"
#include "core/graph/allocation_profile.h"

namespace heapline {
namespace {

constexpr uint32_t kMinCacheEntries = 16;
// Finding a holder walks a path, which can be as long as the heap is large.
constexpr size_t kMaxResolved = 200;

uint64_t countEntries(const HeapGraph& graph, Node node) {
  uint64_t entries = graph.edges(node).size();
  const Node table = entries < kMinCacheEntries ? graph.internalTarget(node, "table") : kNone;
  return table == kNone ? entries : graph.edges(table).size();
}

// The containers that did not gain entries. An object that is both in one of these and in a growing
// container is the second one's leak, however much shorter the path through the cache is.
std::vector<bool> findFull(const HeapGraph& before, const HeapGraph& after, const IdMatch& match) {
  std::vector<bool> isFull(after.nodeCount());
  for (const Node node : after.nodes()) {
    if (after.nodeType[node] != NodeType::kObject || match.inBefore[node] == kNone) continue;
    const std::string_view name = after.name(node);
    if (name != "Array" && name != "Map" && name != "Set" && name != "Object") continue;
    const uint64_t entries = countEntries(after, node);
    isFull[node] =
        entries >= kMinCacheEntries && entries <= countEntries(before, match.inBefore[node]);
  }
  return isFull;
}

// Builds a path tree that avoids reaching new or dead objects through a full container. `other` has
// each node's counterpart in the other heap. `isFull` takes a node of this heap.
template <typename IsFull>
PathTree buildTree(const Heap& heap, const Column<Node>& other, IsFull isFull, ObjectId start,
                   Progress& progress) {
  std::vector<bool> demoted(heap.graph.nodeCount());
  for (const Node node : heap.graph.nodes()) {
    if (other[node] == kNone || !isFull(node)) continue;
    demoted[node] = true;
    for (const Edge edge : heap.graph.edges(node)) {
      const Node target = heap.graph.edgeTarget[edge];
      if (heap.graph.nodeType[target] == NodeType::kArray) demoted[target] = true;
    }
  }
  const auto demotes = [&](Node source, Node target) {
    return demoted[source] && other[target] == kNone && !demoted[target];
  };
  return {heap.graph,
          heap.weakMapPairs,
          {start == 0 ? kNone : heap.ids().find(start), demotes},
          progress};
}

// slotOf() with a cache. Storage can form a long chain, and without the cache each of its entries
// would climb all of it to find the owner.
class SlotFinder {
 public:
  explicit SlotFinder(HeapPaths paths) : paths_(paths) {}

  Slot slotOf(Node node) {
    const Node parent = paths_.tree.parent[node];
    if (!isStorage(paths_.graph, parent) || paths_.linkInto(node).isInCode() ||
        paths_.linkInto(parent).isInCode())
      return heapline::slotOf(paths_, node);
    const auto [found, isNew] = belowStorage_.try_emplace(parent);
    if (isNew) found->second = heapline::slotOf(paths_, node);
    return found->second;
  }

 private:
  HeapPaths paths_;
  std::unordered_map<Node, Slot> belowStorage_;
};

uint64_t newBytes(const HeapGraph& graph, Node node, const GrowthOptions& options) {
  return static_cast<uint64_t>(static_cast<double>(graph.nodeBytes[node]) *
                               birthsOf(graph, node, options.samplingInterval));
}

}  // namespace

double birthsOf(const HeapGraph& graph, Node node, double samplingInterval) {
  if (samplingInterval == 0) return 1;
  if (callOf(graph, node) == kNone) return 0;
  return objectsPerSample(graph.nodeBytes[node], samplingInterval);
}

uint64_t censusFigure(const HeapGraph& graph, Node node, std::string_view name) {
  for (const Edge edge : graph.edges(node)) {
    if (graph.edgeType[edge] == EdgeType::kWeak && graph.edgeText(edge) == name)
      return graph.nodeBytes[graph.edgeTarget[edge]];
  }
  return 0;
}

uint64_t externalBytesOf(const HeapGraph& graph, Node node) {
  if (graph.nodeType[node] == NodeType::kNative) return graph.nodeBytes[node];
  return graph.isCensus() ? censusFigure(graph, node, kFoldedContents) : 0;
}

// All the slots of one place.
struct Growth::Group {
  uint64_t key = 0;
  Node owner = kRoot;  // The one that gained most.
  Node entry = kNone;  // The heaviest new object that one of the slots refers to.
  uint64_t field = 0;
  uint32_t gainers = 0;
  int64_t countDelta = 0;
  int64_t bytesDelta = 0;
  int64_t externalBytesDelta = 0;
  uint64_t bornBytes = 0;

  // `sign` is -1 for an object that is gone.
  void charge(const HeapGraph& graph, Node node, int64_t sign) {
    bytesDelta += sign * static_cast<int64_t>(graph.nodeBytes[node]);
    externalBytesDelta += sign * static_cast<int64_t>(externalBytesOf(graph, node));
  }
};

class Growth::Groups {
 public:
  explicit Groups(const Places& places) : places_(places) {}

  // Returns the slot's position for operator[], and adds the slot if it is new.
  uint32_t open(Slot slot) {
    const auto [found, isNew] = byOwner_.try_emplace(mixHashes(slot.owner, slot.field),
                                                     static_cast<uint32_t>(slots_.size()));
    if (isNew)
      slots_.push_back({places_.keyOfSlot(slot.owner, slot.field), slot.owner, kNone, slot.field});
    return found->second;
  }
  Group& operator[](uint32_t slot) { return slots_[slot]; }

  // Adds up the slots by place, and says which group each went into.
  std::vector<Group> merge(std::vector<uint32_t>& groupOfSlot) const {
    std::vector<Group> groups;
    std::vector<int64_t> bestDelta;
    std::unordered_map<uint64_t, uint32_t> byKey;
    for (const Group& slot : slots_) {
      const auto [found, isNew] = byKey.try_emplace(slot.key, static_cast<uint32_t>(groups.size()));
      if (isNew) {
        groups.push_back({slot.key, slot.owner, slot.entry, slot.field});
        bestDelta.push_back(slot.bytesDelta);
      }
      Group& group = groups[found->second];
      if (slot.bytesDelta > bestDelta[found->second]) {
        bestDelta[found->second] = slot.bytesDelta;
        group.owner = slot.owner;
        group.entry = slot.entry;
      }
      group.countDelta += slot.countDelta;
      group.bytesDelta += slot.bytesDelta;
      group.externalBytesDelta += slot.externalBytesDelta;
      group.bornBytes += slot.bornBytes;
      groupOfSlot.push_back(found->second);
    }
    for (size_t at = 0; at < slots_.size(); at++) {
      const int64_t best = bestDelta[groupOfSlot[at]];
      if (slots_[at].bytesDelta > 0 && slots_[at].bytesDelta >= best / 8)
        groups[groupOfSlot[at]].gainers++;
    }
    return groups;
  }

 private:
  const Places& places_;
  std::vector<Group> slots_;
  std::unordered_map<uint64_t, uint32_t> byOwner_;
};

Growth::Growth(const Heap& before, const Heap& after, const IdMatch& match,
               const GrowthOptions& options, Progress& progress)
    : before_(before),
      after_(after),
      isFull_(findFull(before.graph, after.graph, match)),
      treeBefore_(buildTree(
          before, match.inAfter, [&](Node node) { return bool{isFull_[match.inAfter[node]]}; },
          options.start, progress)),
      treeAfter_(buildTree(
          after, match.inBefore, [&](Node node) { return bool{isFull_[node]}; }, options.start,
          progress)),
      groupOfBorn_(after.graph.nodeCount(), kNone),
      groupOfDead_(before.graph.nodeCount(), kNone) {
  progress.report("comparing", 0);
  const Places places(pathsAfter(), progress, Places::Keys::kOfThisProcess);
  Column<uint64_t> bornBytes(after.graph.nodeCount());
  for (const Node node : after.graph.nodes())
    bornBytes[node] = match.inBefore[node] == kNone ? newBytes(after.graph, node, options) : 0;
  const Weights weights(treeAfter_, std::move(bornBytes));

  Groups slots(places);
  chargeBorn(match, options, weights, slots);
  chargeDead(match, slots);
  std::vector<uint32_t> groupOfSlot;
  resolve(slots.merge(groupOfSlot), places, weights, progress);
  for (uint32_t& group : groupOfSlot) group = holderOfGroup_[group];
  holderOfGroup_ = std::move(groupOfSlot);
}

void Growth::chargeBorn(const IdMatch& match, const GrowthOptions& options, const Weights& weights,
                        Groups& slots) {
  SlotFinder finder(pathsAfter());
  for (const Node node : treeAfter_.order) {
    const Node earlier = match.inBefore[node];
    if (earlier != kNone) {
      // V8 can trim an object in place, and a native one can grow.
      if (after_.graph.nodeBytes[node] != before_.graph.nodeBytes[earlier] && node != kRoot) {
        Group& slot = slots[slots.open(finder.slotOf(node))];
        slot.charge(after_.graph, node, 1);
        slot.charge(before_.graph, earlier, -1);
      }
      continue;
    }
    const uint32_t inherited = groupOfBorn_[treeAfter_.parent[node]];
    groupOfBorn_[node] = inherited != kNone ? inherited : slots.open(finder.slotOf(node));
    Group& slot = slots[groupOfBorn_[node]];
    if (inherited == kNone &&
        (slot.entry == kNone || weights.below(node) > weights.below(slot.entry)))
      slot.entry = node;
    slot.countDelta += isStorage(after_.graph, node) ? 0 : 1;
    slot.charge(after_.graph, node, 1);
    slot.bornBytes += newBytes(after_.graph, node, options);
  }
}

void Growth::chargeDead(const IdMatch& match, Groups& slots) {
  SlotFinder finder(pathsBefore());
  for (const Node node : treeBefore_.order) {
    if (match.inAfter[node] != kNone) continue;
    const Node parent = treeBefore_.parent[node];
    groupOfDead_[node] = groupOfDead_[parent];
    if (groupOfDead_[node] == kNone) {
      const Slot slot = finder.slotOf(node);
      // Storage can outlive its owner.
      const Node owner = match.inAfter[slot.owner] != kNone
                             ? match.inAfter[slot.owner]
                             : pathsAfter().ownerOf(match.inAfter[parent]);
      groupOfDead_[node] = slots.open({owner, slot.field});
    }
    Group& slot = slots[groupOfDead_[node]];
    slot.countDelta -= isStorage(before_.graph, node) ? 0 : 1;
    slot.charge(before_.graph, node, -1);
  }
}

// A slot in the middle of a chain is given the key of the chain's head. So what is added at one end
// of a queue and removed at the other is summed up under one holder.
HolderGrowth Growth::holderOf(const Group& group, const Places& places,
                              const Weights& weights) const {
  const HeapPaths paths = pathsAfter();
  const Node start = group.entry != kNone ? group.entry : group.owner;
  // For entries, the holder is the container, however heavy one entry is. For a field, the holder
  // is looked for inside the field's new value.
  const bool isField = group.entry != kNone && group.field != kEntryHash;
  const Holder found = findHolder(paths, weights, start, isField);
  // A container's entries can be chains, or start with one. That does not make the container a
  // chain, unless it is a link itself, or one chain has most of the new bytes.
  const bool isChain =
      found.isChain &&
      (isField || weights.below(start) * 2 > group.bornBytes || group.entry == kNone ||
       paths.tree.pathTo(found.node).size() < paths.tree.pathTo(start).size());
  uint64_t key = group.key;
  if (isChain) {
    const Slot slot = slotOf(paths, found.node);
    key = places.keyOfSlot(slot.owner, slot.field);
  }
  const Node holder = isChain || isField ? found.node : group.owner;
  const bool isBehindCell = isStorage(paths.graph, holder) && paths.linkInto(holder).isInCode();
  return {key,
          isBehindCell ? holder : paths.ownerOf(holder),
          start,
          isChain,
          !isChain && group.gainers > 1,
          treeAfter_.rank[start] >= PathRank::kInternal,
          isChain ? found.farLink : kNone};
}

void Growth::resolve(const std::vector<Group>& groups, const Places& places, const Weights& weights,
                     const Progress& progress) {
  std::vector<uint32_t> bySize(groups.size());
  std::iota(bySize.begin(), bySize.end(), 0);
  // Gains first, so that a holder is described by a slot that gained.
  const auto size = [&](uint32_t at) { return std::abs(groups[at].bytesDelta); };
  std::stable_sort(bySize.begin(), bySize.end(),
                   [&](uint32_t a, uint32_t b) { return size(a) > size(b); });
  bySize.resize(std::min(bySize.size(), kMaxResolved));
  std::stable_partition(bySize.begin(), bySize.end(),
                        [&](uint32_t at) { return groups[at].bytesDelta > 0; });

  std::vector<uint64_t> keyOfGroup(groups.size());
  for (size_t at = 0; at < groups.size(); at++) keyOfGroup[at] = groups[at].key;
  std::unordered_map<uint64_t, HolderGrowth> byKey;
  for (const uint32_t at : bySize) {
    progress.throwIfCancelled();
    const HolderGrowth holder = holderOf(groups[at], places, weights);
    keyOfGroup[at] = holder.key;
    byKey.try_emplace(holder.key, holder);
  }
  for (size_t at = 0; at < groups.size(); at++) {
    const auto found = byKey.find(keyOfGroup[at]);
    if (found == byKey.end()) continue;
    found->second.countDelta += groups[at].countDelta;
    found->second.bytesDelta += groups[at].bytesDelta;
    found->second.externalBytesDelta += groups[at].externalBytesDelta;
    found->second.bornBytes += groups[at].bornBytes;
  }
  for (const auto& entry : byKey) holders_.push_back(entry.second);
  std::sort(holders_.begin(), holders_.end(), [](const HolderGrowth& a, const HolderGrowth& b) {
    return std::pair(a.bytesDelta, a.key) > std::pair(b.bytesDelta, b.key);
  });

  std::unordered_map<uint64_t, uint32_t> positions;
  for (uint32_t at = 0; at < holders_.size(); at++) positions[holders_[at].key] = at;
  for (const uint64_t key : keyOfGroup)
    holderOfGroup_.push_back(positions.contains(key) ? positions[key] : kNone);
}

}  // namespace heapline

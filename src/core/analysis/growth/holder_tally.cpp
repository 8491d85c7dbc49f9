#include "core/analysis/growth/holder_tally.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/allocations/allocations.h"
#include "core/analysis/growth/census_estimates.h"

namespace heapline {
namespace {

constexpr size_t kMaxKeptClasses = 5;
constexpr size_t kMostTried = 8;

template <typename Map>
auto keyOfLargest(const Map& totals, typename Map::key_type none) {
  const auto largest =
      std::max_element(totals.begin(), totals.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  return largest == totals.end() ? none : largest->first;
}

bool isProgramObject(NodeType type) {
  return type == NodeType::kObject || type == NodeType::kClosure || type == NodeType::kSymbol ||
         type == NodeType::kRegExp;
}

}  // namespace

void HolderTally::countClass(const HeapPaths& paths, Node node, double objects, double allBytes) {
  const HeapGraph& graph = paths.graph;
  const int64_t sign = std::llround(objects);
  const int64_t bytes = std::llround(allBytes);
  if (isProgramObject(graph.nodeType[node])) evidence.objectsDelta += sign;
  // Storage counts for the class of its owner. Where the parent is storage too, the owner may be
  // far up, and is not searched for.
  const bool isPart = isStorage(graph, node) && !isStorage(graph, paths.tree.parent[node]);
  KeptClass& kept = classes[paths.heap.classes.nameOf(isPart ? paths.tree.parent[node] : node)];
  if (kept.count == 0 && graph.nodeType[node] == NodeType::kObject)
    kept.origin = paths.heap.scripts().originOf(node);
  kept.count += isPart ? 0 : sign;
  kept.bytes += bytes;
}

double Items::birthsAt(Node node) const {
  // A buffer's contents are not sampled, but the buffer is.
  const bool isContents = heap_.graph.nodeType[node] == NodeType::kNative;
  return birthsOf(heap_.graph, isContents ? paths_.tree.parent[node] : node, samplingInterval_);
}

void Items::countClasses(Node node, HolderTally& tally) const {
  const uint64_t blockBytes =
      samplingInterval_ > 0 ? censusFigure(heap_.graph, node, kSampledBlock) : 0;
  if (blockBytes > 0) {
    countSampledBlock(paths_, node, blockBytes, samplingInterval_, tally);
  } else {
    tally.countClass(paths_, node, birthsAt(node));
  }
}

void Items::add(Node node, HolderTally& tally) {
  const HeapGraph& graph = heap_.graph;
  const HolderGrowth& holder = tally.holder;
  const uint64_t bytes = graph.nodeBytes[node];
  if (const uint32_t call = callOf(graph, node); call != kNone) tally.bytesOfCall[call] += bytes;

  // Where the holder itself is new, the items are what it holds, not what leads to it.
  const Node parent = paths_.tree.parent[node];
  // A census shows only a long chain's first links, and its samples stand for the others.
  const bool isLink =
      holder.isChain &&
      (samplingInterval_ > 0 ? birthsAt(node) > 0
                             : heap_.classes.ofNode[node] == heap_.classes.ofNode[holder.holder]);
  const bool startsAnew = itemOf_[parent] == kNone || (parent == holder.holder && !holder.isChain);
  if (node == holder.holder && !holder.isChain) {
    itemOf_[node] = graph.nodeType[node] == NodeType::kObject ? kNone : node;
  } else {
    itemOf_[node] = !isStorage(graph, node) && (startsAnew || isLink) ? node : itemOf_[parent];
  }
  const Node item = itemOf_[node];
  if (item == kNone || (samplingInterval_ > 0 && !isOnHeap(graph.nodeId[item]))) return;
  if (item == node) {
    if (const auto interval = intervalOf(graph.ticks, graph.nodeId[node]);
        interval && isOnHeap(graph.nodeId[node])) {
      tally.evidence.itemsByInterval[*interval]++;
    }
    if (graph.nodeType[node] == NodeType::kClosure)
      tally.closuresOfKind[kindOfEntry(heap_, node)]++;
    tally.firstOfItemClass.try_emplace(heap_.classes.ofNode[node], node);
  }
  tally.bytesOfItemClass[heap_.classes.ofNode[item]] += bytes;
  if (callOf(graph, item) != kNone) tally.bytesOfTracedItem[item] += bytes;
  if (samplingInterval_ > 0) noteSampledPart(paths_, node, item, tally);
}

// The call's stack, without heapline's own frames and those that called them.
Stack Items::programStack(uint32_t call) const {
  Stack stack = stackOfCall(heap_.graph, call);
  stack.erase(std::find_if(stack.begin(), stack.end(),
                           [&](const Frame& frame) { return frame.file.starts_with(ownFolder_); }),
              stack.end());
  return stack;
}

// The call that made most of the items' bytes. One that passes through the program is preferred,
// even if it made only what hangs from them.
uint32_t Items::chooseCall(const HolderTally& tally) const {
  std::map<uint32_t, uint64_t> ofItems;
  for (const auto& [item, bytes] : tally.bytesOfTracedItem)
    ofItems[callOf(heap_.graph, item)] += bytes;
  for (const bool needsProgram : {true, false}) {
    for (auto totals : {ofItems, tally.bytesOfCall}) {
      std::erase_if(totals, [&](const auto& total) {
        const Stack stack = programStack(total.first);
        return needsProgram
                   ? std::none_of(stack.begin(), stack.end(), std::mem_fn(&Frame::isProgram))
                   : stack.empty();
      });
      if (!totals.empty()) return keyOfLargest(totals, kNone);
    }
  }
  return kNone;
}

// The heaviest of the items that the call made.
std::optional<Specimen> Items::findSpecimen(const HolderTally& tally, uint32_t call) const {
  auto items = tally.bytesOfTracedItem;
  std::erase_if(items, [&](const auto& item) { return callOf(heap_.graph, item.first) != call; });
  // Only closures of the commonest function are considered. Stacks are recorded near the end of a
  // hunt's window, so those that have one include many that would soon have been released.
  const uint64_t commonest = keyOfLargest(tally.closuresOfKind, 0);
  std::erase_if(items, [&](const auto& one) {
    return heap_.graph.nodeType[one.first] == NodeType::kClosure &&
           kindOfEntry(heap_, one.first) != commonest;
  });
  const Node item =
      items.empty() ? findFoldedItem(heap_.graph, tally, call) : keyOfLargest(items, kNone);
  return item == kNone ? std::nullopt : std::optional(describeSpecimen(heap_, item));
}

void Items::tryLargest(std::span<HolderTally> tallies, const std::function<uint32_t(Node)>& tallyOf,
                       const Progress& progress) const {
  std::vector<Claim> claims;
  std::vector<LeakEvidence*> tried;
  for (HolderTally& tally : tallies) {
    const HolderGrowth& holder = tally.holder;
    if (holder.bytesDelta <= 0 || holder.isInternal || claims.size() == kMostTried) continue;
    claims.push_back({{holder.holder, holder.isChain},
                      static_cast<uint64_t>(holder.bytesDelta),
                      tally.evidence.heavyLinks});
    tried.push_back(&tally.evidence);
  }
  const auto positionOf = [&](const Trial::Sharer& sharer) {
    const auto same = std::ranges::find(
        tallies, sharer.holder, [](const HolderTally& tally) { return tally.evidence.holderId; });
    return same != tallies.end() ? static_cast<uint32_t>(same - tallies.begin())
                                 : tallyOf(heap_.nodeWithId(sharer.keeper));
  };
  auto evidence = tried.begin();
  for (const std::optional<Trial>& trial : trialsOf(paths_, claims, progress)) {
    LeakEvidence& one = **evidence++;
    if (!trial) continue;
    noteFreedShares(paths_, *trial, one.heavyLinks);
    one.freesBytes = trial->freesBytes;
    one.classes = trial->classes;
    one.sharers = nameSharers(paths_, *trial);
    for (const Trial::Sharer& sharer : trial->sharers) one.sharesWith.push_back(positionOf(sharer));
  }
}

void Items::describe(HolderTally& tally) const {
  const HolderGrowth& holder = tally.holder;
  LeakEvidence& evidence = tally.evidence;
  evidence.key = holder.key;
  evidence.holder = nameHolder(paths_, holder.holder, holder.isOneOfMany);
  // A chain's head is one of the leaked objects, and says nothing about whose chain it is.
  evidence.script =
      scriptOfHolder(paths_, holder.isChain ? paths_.tree.parent[holder.holder] : holder.holder);
  evidence.holderId = heap_.graph.nodeId[holder.holder];
  evidence.parentId = heap_.graph.nodeId[paths_.ownerOf(paths_.tree.parent[holder.holder])];
  evidence.isChain = holder.isChain;
  evidence.isInternal = holder.isInternal;
  evidence.bytesDelta = holder.bytesDelta;
  evidence.externalBytesDelta = holder.externalBytesDelta;
  const ClassId itemClass = keyOfLargest(tally.bytesOfItemClass, kNone);
  const auto example = tally.firstOfItemClass.find(itemClass);
  evidence.path = foldedPath(
      paths_, example == tally.firstOfItemClass.end() ? holder.example : example->second);
  if (holder.farLink != kNone && std::ranges::none_of(evidence.path, &Step::times))
    evidence.path = foldedPath(paths_, holder.farLink);
  if (itemClass != kNone) evidence.itemClass = heap_.classes.classes[itemClass].name;
  const uint32_t call = chooseCall(tally);
  evidence.stack = programStack(call);
  evidence.specimen = findSpecimen(tally, call);
  if (holder.bytesDelta > 0)
    evidence.heavyLinks = describeContents(paths_, holder.holder).heavyLinks;
  for (const auto& [name, kept] : tally.classes) {
    if (kept.bytes > 0)
      evidence.kept.push_back({name, kept.count, kept.bytes, kept.origin, samplingInterval_ == 0});
  }
  std::stable_sort(evidence.kept.begin(), evidence.kept.end(),
                   [](const KeptClass& a, const KeptClass& b) { return a.bytes > b.bytes; });
  if (evidence.kept.size() > kMaxKeptClasses) evidence.kept.resize(kMaxKeptClasses);
}

}  // namespace heapline

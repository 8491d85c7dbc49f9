#include "core/analysis/growth/census_estimates.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/analysis/allocations/allocations.h"
#include "core/graph/allocation_profile.h"

namespace heapline {
namespace {

// If this many items should have had a sample and none has, it is not by chance.
constexpr double kMinExpectedSamples = 4;
constexpr size_t kMinItemsForMedian = 3;
constexpr size_t kMaxBlockMates = 16;
constexpr double kDeviations = 3;
// Optimized code allocates several objects as one, which can overstate a holder's samples by a
// third.
constexpr double kMaxSampledShare = 0.6;

// The holder's growth without that of its storage.
int64_t netEntryBytes(const HolderTally& tally) {
  const auto storeDelta =
      static_cast<int64_t>(tally.evidence.storeBytesAfter - tally.evidence.storeBytesBefore);
  return std::max<int64_t>(0, tally.holder.bytesDelta - storeDelta);
}

// A census does not show which objects died. So the bytes that the samples say were born, beyond
// the net growth, are taken to have replaced objects that died, unless the chance of sampling
// explains the difference.
void estimateTurnover(const Heap& after, HolderTally& tally) {
  const HolderGrowth& holder = tally.holder;
  LeakEvidence& evidence = tally.evidence;
  const auto items = static_cast<double>(
      std::reduce(evidence.itemsByInterval.begin(), evidence.itemsByInterval.end()));
  const auto net = static_cast<double>(netEntryBytes(tally));
  const auto sampled = static_cast<double>(evidence.bornBytes - evidence.storeBytesAfter);
  const double born = net < sampled * std::min(kMaxSampledShare, 1 - kDeviations / std::sqrt(items))
                          ? sampled
                          : net;
  evidence.bornBytes = evidence.storeBytesAfter + std::llround(born);
  if (sampled == 0) {
    const bool isBuffer = static_cast<double>(holder.externalBytesDelta) > net / 2;
    tally.classes[isBuffer ? "ArrayBuffer" : after.classes.nameOf(holder.holder)].bytes +=
        std::llround(net);
    return;
  }
  const auto scale = [&](int64_t& figure) {
    figure = std::llround(static_cast<double>(figure) * net / sampled);
  };
  scale(evidence.objectsDelta);
  for (auto& [name, kept] : tally.classes) {
    if (kept.count == 0) continue;  // Storage, which is exact.
    scale(kept.count);
    scale(kept.bytes);
  }
}

// How many bytes of code and hidden classes the items keep for each byte of their own. It takes the
// median of each class separately, because beyond the depth that a census shows, a chain's links
// and the objects that they hold are all items, and their ratios differ.
double internalsPerByte(const Heap& after, HolderTally& tally) {
  std::map<ClassId, std::vector<double>> ratiosByClass;
  for (const auto& [item, bytes] : tally.bytesOfItem)
    ratiosByClass[after.classes.ofNode[item]].push_back(
        static_cast<double>(tally.internalBytesOfItem[item]) /
        static_cast<double>(std::max<uint64_t>(1, bytes)));
  // Samples are taken by bytes, so a class's share of them is about its share of the bytes.
  double total = 0;
  for (auto& [itemClass, ratios] : ratiosByClass) {
    std::ranges::sort(ratios);
    if (ratios.size() >= kMinItemsForMedian)
      total += ratios[ratios.size() / 2] * static_cast<double>(ratios.size());
  }
  return total / static_cast<double>(std::max<size_t>(1, tally.bytesOfItem.size()));
}

// A census charges all code and hidden classes to V8, or warm-up would look like a holder's
// growth. But where most items have some of their own, as compiled templates do, it is the
// holder's.
void chargeInternals(const Heap& after, HolderTally& tally, std::span<HolderTally> tallies) {
  if (tally.holder.isInternal) return;
  LeakEvidence& evidence = tally.evidence;
  int64_t owed =
      std::llround(internalsPerByte(after, tally) * static_cast<double>(netEntryBytes(tally)));
  for (HolderTally& other : tallies) {
    int64_t& gain = other.holder.bytesDelta;
    if (!other.holder.isInternal || gain <= 0 || owed <= 0) continue;
    // If the estimate covers three quarters of V8's gain, it takes all. The rest is more likely the
    // estimate's error than growth that should be reported by itself.
    const int64_t taken = owed > gain - gain / 4 ? gain : owed;
    gain -= taken;
    owed -= taken;
    tally.holder.bytesDelta += taken;
    evidence.bornBytes += taken;
    tally.classes["(compiled code)"].bytes += taken;
  }
}

// The objects that may have been allocated in one block with a sampled one, the nearest first.
// Strings are never part of a block, and neither is a container that it was put into.
// Nor is another link of a chain.
std::vector<Node> findBlockMates(const HeapPaths& paths, Node sampled, const HolderGrowth& holder) {
  const HeapGraph& graph = paths.graph;
  std::vector<Node> mates{sampled};
  const auto consider = [&](Node node) {
    const bool isLink = holder.isChain &&
                        paths.heap.classes.ofNode[node] == paths.heap.classes.ofNode[holder.holder];
    if (!isLink && mates.size() < kMaxBlockMates && std::ranges::find(mates, node) == mates.end())
      mates.push_back(node);
  };
  for (size_t at = 0; at < mates.size(); at++) {
    const Node node = mates[at];
    for (const Edge edge : graph.edges(node)) {
      const Node child = graph.edgeTarget[edge];
      const NodeType type = graph.nodeType[child];
      const bool canBeInBlock = type == NodeType::kObject || type == NodeType::kClosure ||
                                type == NodeType::kArray || type == NodeType::kNumber;
      if (canBeInBlock && paths.tree.via[child] == edge && !isStorage(graph, node)) consider(child);
    }
    const Node parent = paths.tree.parent[node];
    if (parent != holder.holder && graph.nodeType[parent] != NodeType::kSynthetic &&
        !isStorage(graph, parent))
      consider(parent);
  }
  return mates;
}

}  // namespace

void countSampledBlock(const HeapPaths& paths, Node sampled, uint64_t blockBytes,
                       double samplingInterval, HolderTally& tally) {
  const double blocks = objectsPerSample(blockBytes, samplingInterval);
  uint64_t left = blockBytes;
  std::optional<Node> tooLarge;
  for (const Node mate : findBlockMates(paths, sampled, tally.holder)) {
    const uint64_t bytes = paths.graph.nodeBytes[mate];
    if (bytes > left) {
      if (mate != paths.tree.parent[sampled]) tooLarge = tooLarge.value_or(mate);
    } else if (bytes > 0) {
      left -= bytes;
      tally.countClass(paths, mate, blocks);
    }
  }
  // A census gives a small object the bytes of all that hangs from it, which can be more than the
  // block had. Otherwise the rest was garbage, or cannot be seen.
  if (left > 0)
    tally.countClass(paths, tooLarge.value_or(sampled), tooLarge ? blocks : 0,
                     blocks * static_cast<double>(left));
}

void preferLinks(const Heap& after, HolderTally& tally) {
  const ClassId link = after.classes.ofNode[tally.holder.holder];
  const auto isLink = [&](const auto& item) { return after.classes.ofNode[item.first] == link; };
  if (!tally.holder.isChain || std::ranges::none_of(tally.bytesOfTracedItem, isLink)) return;
  std::erase_if(tally.bytesOfTracedItem, std::not_fn(isLink));
  std::erase_if(tally.bytesOfItemClass, [&](const auto& one) { return one.first != link; });
}

void noteSampledPart(const HeapPaths& paths, Node node, Node item, HolderTally& tally) {
  const HeapGraph& graph = paths.graph;
  tally.bytesOfItem[item] += graph.nodeBytes[node];
  tally.internalBytesOfItem[item] += censusFigure(graph, node, kKeptInternals);
  if (paths.tree.parent[node] == item && callOf(graph, node) != kNone)
    tally.callOfPart[item] = callOf(graph, node);
}

void estimateFromSamples(const Heap& after, std::span<HolderTally> tallies) {
  for (HolderTally& tally : tallies) estimateTurnover(after, tally);
  for (HolderTally& tally : tallies) chargeInternals(after, tally, tallies);
  for (HolderTally& tally : tallies) preferLinks(after, tally);
}

Node findFoldedItem(const HeapGraph& graph, const HolderTally& tally, uint32_t call) {
  double expectedSamples = 0;
  for (const auto& [item, bytes] : tally.bytesOfItem)
    expectedSamples += static_cast<double>(graph.nodeBytes[item]) /
                       static_cast<double>(std::max<uint64_t>(1, bytes));
  const auto part =
      std::ranges::find_if(tally.callOfPart, [&](const auto& one) { return one.second == call; });
  const bool isFolded = tally.bytesOfTracedItem.empty() && expectedSamples >= kMinExpectedSamples;
  return isFolded && part != tally.callOfPart.end() ? part->first : kNone;
}

}  // namespace heapline

#include "core/analysis/holdings.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/growth.h"

namespace heapline {
namespace {

constexpr size_t kMaxPiles = 1000;
constexpr size_t kMaxParts = 32;
// A census folds anything smaller into its owner.
constexpr uint64_t kMinBytes = 16'384;

uint64_t unusedBytesOf(const HeapGraph& graph, Node node) {
  for (const Edge edge : graph.edges(node)) {
    if (graph.edgeType[edge] == EdgeType::kWeak && graph.edgeText(edge) == kUnusedRoom)
      return graph.nodeBytes[graph.edgeTarget[edge]];
  }
  return 0;
}

}  // namespace

Holdings::Holdings(const HeapPaths& paths, double samplingInterval, const Progress& progress)
    : places(paths, progress, Places::Keys::kOfThisBuild),
      piles(paths, places),
      ofPile_(piles.all.size(), kNone) {
  partOfPlace.reserve(places.all.size());
  for (const Place& place : places.all) {
    const bool startsPile = isTop(static_cast<PlaceId>(partOfPlace.size()));
    partOfPlace.push_back({startsPile ? 0 : mixHashes(partOfPlace[place.parent].key, place.step),
                           place.count, place.bytes});
  }
  choose(paths, progress);
  weigh(paths, samplingInterval);
  listParts();
}

void Holdings::choose(const HeapPaths& paths, const Progress& progress) {
  std::vector<uint32_t> largest;
  for (uint32_t at = 0; at < piles.all.size(); at++) {
    if (piles.all[at].bytes >= kMinBytes) largest.push_back(at);
  }
  std::ranges::stable_sort(largest, std::greater(),
                           [&](uint32_t at) { return piles.all[at].bytes; });
  largest.resize(std::min(largest.size(), kMaxPiles));
  std::map<uint64_t, uint32_t> byKey;
  for (const uint32_t at : largest) {
    progress.throwIfCancelled();
    const Pile& pile = piles.all[at];
    const Holder holder = findHolder(paths, piles.weights, pile.top, false);
    uint64_t key = pile.key;
    // The two halves of a doubly linked list hang from its two ends.
    if (holder.isChain) {
      const Slot slot = slotOf(paths, holder.node);
      key = places.keyOfSlot(slot.owner, slot.field);
    }
    const auto [known, isNew] = byKey.try_emplace(key, static_cast<uint32_t>(all.size()));
    ofPile_[at] = known->second;
    if (!isNew) continue;
    Holding& holding = all.emplace_back();
    holding.key = key;
    holding.top = places.ofNode[pile.top];
    holding.name = nameHolder(paths, holder.node, false);
    holding.script =
        scriptOfHolder(paths, holder.isChain ? paths.tree.parent[holder.node] : holder.node);
  }
}

void Holdings::weigh(const HeapPaths& paths, double samplingInterval) {
  const HeapGraph& graph = paths.graph;
  const bool isCensus = graph.isCensus();
  Holding rest;
  for (const Node node : paths.tree.order) {
    const PlaceId place = places.ofNode[node];
    Holding& holding = ofPlace(place) == kNone ? rest : all[ofPlace(place)];
    // The unused room is noted on the owner, which comes before the storage that has those bytes.
    // So these unsigned sums may wrap around until the storage has been added.
    const uint64_t unused = isCensus ? unusedBytesOf(graph, node) : 0;
    const uint64_t bytes = graph.nodeBytes[node] - unused;
    partOfPlace[place].bytes -= unused;
    holding.bytes += bytes;
    totalBytes += bytes;
    const bool isStore = graph.nodeType[node] == NodeType::kArray;
    if (place == holding.top) holding.storeBytes += isStore ? graph.nodeBytes[node] : -unused;
    if (graph.nodeType[node] == NodeType::kNative) {
      holding.externalBytes += bytes;
      externalBytes += bytes;
    }
    const auto interval = intervalOf(graph.ticks, graph.nodeId[node]);
    if (samplingInterval == 0 || !interval || (isStore && place == holding.top)) continue;
    const double born =
        birthsOf(graph, node, samplingInterval) * static_cast<double>(graph.nodeBytes[node]);
    if (born > 0) holding.bornBytesByAge[graph.ticks.size() - 2 - *interval] += std::llround(born);
  }
  // A census does not show a small store as a node of its own. Then only its unused room was
  // subtracted above, and the sum has wrapped around.
  for (Holding& holding : all) {
    if (holding.storeBytes > holding.bytes) holding.storeBytes = 0;
  }
}

void Holdings::listParts() {
  for (auto place = static_cast<PlaceId>(places.all.size()); place-- > 0;) {
    const HoldingPart& part = partOfPlace[place];
    if (!isTop(place)) partOfPlace[places.all[place].parent].bytes += part.bytes;
    if (ofPlace(place) == kNone || part.bytes < kMinBytes) continue;
    Holding& holding = all[ofPlace(place)];
    if (piles.ofPlace[place] == piles.ofPlace[holding.top]) holding.parts.push_back(part);
  }
  for (Holding& holding : all) {
    std::ranges::stable_sort(holding.parts, std::greater(), &HoldingPart::bytes);
    holding.parts.resize(std::min(holding.parts.size(), kMaxParts));
  }
}

}  // namespace heapline

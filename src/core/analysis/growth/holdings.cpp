#include "core/analysis/growth/holdings.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/growth/growth.h"

namespace heapline {
namespace {

constexpr size_t kMaxPiles = 1000;
constexpr size_t kMaxParts = 32;
// A census folds anything smaller into its owner.
constexpr uint64_t kMinBytes = 16'384;

// These two tell how many earlier looks an object has outlived, if it was born after the first.
std::optional<size_t> ageInCensus(const HeapGraph& graph, ObjectId id) {
  const auto interval = intervalOf(graph.ticks, id);
  return interval ? std::optional(graph.ticks.size() - 2 - *interval) : std::nullopt;
}

std::optional<size_t> ageAmong(std::span<const ObjectId> lastIds, ObjectId id) {
  const auto age = static_cast<size_t>(lastIds.end() - std::ranges::lower_bound(lastIds, id));
  return isOnHeap(id) && age < lastIds.size() ? std::optional(age) : std::nullopt;
}

}  // namespace

Holdings::Holdings(const HeapPaths& paths, double samplingInterval, const Progress& progress,
                   std::span<const ObjectId> earlierLastIds)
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
  findContainers(paths);
  weigh(paths, samplingInterval, earlierLastIds);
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
  for (const uint32_t pile : largest) {
    progress.throwIfCancelled();
    add(paths, pile);
  }
}

// Returns the position of the pile's holding.
uint32_t Holdings::add(const HeapPaths& paths, uint32_t pile) {
  if (ofPile_[pile] != kNone) return ofPile_[pile];
  const Node top = piles.all[pile].top;
  const Holder holder = findHolder(paths, piles.weights, top, false);
  uint64_t key = piles.all[pile].key;
  // The two halves of a doubly linked list hang from its two ends.
  if (holder.isChain) {
    const Slot slot = slotOf(paths, holder.node);
    key = places.keyOfSlot(slot.owner, slot.field);
  }
  const auto [known, isNew] = byKey_.try_emplace(key, static_cast<uint32_t>(all.size()));
  if (isNew) {
    Holding& holding = all.emplace_back();
    holding.key = key;
    holding.top = places.ofNode[top];
    holding.name = nameHolder(paths, holder.node, false);
    holding.script =
        scriptOfHolder(paths, holder.isChain ? paths.tree.parent[holder.node] : holder.node);
  }
  return ofPile_[pile] = known->second;
}

void Holdings::findContainers(const HeapPaths& paths) {
  std::map<PlaceId, std::vector<uint32_t>> byEntries;
  for (uint32_t at = 0; at < all.size(); at++) {
    PlaceId place = places.all[all[at].top].parent;
    while (place != 0 && places.all[place].count < 2) place = places.all[place].parent;
    if (piles.ofPlace[place] != kNone) byEntries[place].push_back(at);
  }
  for (const auto& [place, members] : byEntries) {
    if (members.size() < 2) continue;
    const uint32_t container = add(paths, piles.ofPlace[place]);
    all[container].entries = std::max(all[container].entries, places.all[place].count);
    for (const uint32_t member : members) {
      if (member != container) all[member].within = container;
    }
  }
}

void Holdings::weigh(const HeapPaths& paths, double samplingInterval,
                     std::span<const ObjectId> earlierLastIds) {
  const HeapGraph& graph = paths.graph;
  const bool isCensus = graph.isCensus();
  Holding rest;
  for (const Node node : paths.tree.order) {
    const PlaceId place = places.ofNode[node];
    Holding& holding = ofPlace(place) == kNone ? rest : all[ofPlace(place)];
    // The unused room is noted on the owner, which comes before the storage that has those bytes.
    // So these unsigned sums may wrap around until the storage has been added.
    const uint64_t unused = isCensus ? censusFigure(graph, node, kUnusedRoom) : 0;
    const uint64_t bytes = graph.nodeBytes[node] - unused;
    partOfPlace[place].bytes -= unused;
    holding.bytes += bytes;
    totalBytes += bytes;
    liveBytes += graph.nodeBytes[node];
    const bool isStore = graph.nodeType[node] == NodeType::kArray;
    if (place == holding.top) holding.storeBytes += isStore ? graph.nodeBytes[node] : -unused;
    const uint64_t outside = externalBytesOf(graph, node);
    holding.externalBytes += outside;
    externalBytes += outside;
    const ObjectId id = graph.nodeId[node];
    if (isOnHeap(id)) lastId = std::max(lastId, id);
    const auto age = samplingInterval > 0 ? ageInCensus(graph, id) : ageAmong(earlierLastIds, id);
    if (!age || (isStore && place == holding.top)) continue;
    const double born =
        birthsOf(graph, node, samplingInterval) * static_cast<double>(graph.nodeBytes[node]);
    if (born == 0) continue;
    holding.samplesByAge[*age]++;
    holding.sampledBytes += std::llround(born);
  }
  for (Holding& holding : all) {
    // A census does not show a small store as a node of its own. Then only its unused room was
    // subtracted above, and the sum has wrapped around.
    if (holding.storeBytes > holding.bytes) holding.storeBytes = 0;
    // A string that is appended to is copied whenever it is read.
    if (isText(graph.nodeType[places.all[holding.top].first])) {
      holding.storeBytes = holding.bytes;
      holding.samplesByAge.clear();
    }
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

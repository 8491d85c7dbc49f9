#include "core/analysis/holders/piles.h"

namespace heapline {
namespace {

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

Holder PiledHeap::holderOf(uint32_t pile) const {
  const Node top = piles.all[pile].top;
  // Weight that belongs to other piles must not pull the holder away from this one.
  const uint64_t below = piles.weights.below(top);
  return findHolder(paths, piles.weights, top, piles.all[pile].bytes >= below - below / 5);
}

}  // namespace heapline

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

}  // namespace heapline

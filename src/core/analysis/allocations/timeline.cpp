#include "core/analysis/allocations/timeline.h"

#include <algorithm>

#include "core/base/error.h"

namespace heapline {

std::optional<size_t> intervalOf(const std::vector<Tick>& ticks, ObjectId id) {
  const auto tick = std::partition_point(ticks.begin(), ticks.end(),
                                         [&](const Tick& t) { return t.lastId < id; });
  if (tick == ticks.begin() || tick == ticks.end()) return std::nullopt;
  return static_cast<size_t>(tick - ticks.begin()) - 1;
}

Interval makeInterval(const std::vector<Tick>& ticks, size_t at, const IntervalNote& note,
                      uint64_t liveBytes, uint64_t externalLiveBytes) {
  // The count of allocated bytes (capture/recorders/gc_meter.h) misses what compiler threads
  // allocate during a collection, so it can be below the live bytes.
  return {ticks[at].ms,     ticks[at + 1].ms,
          note.label,       std::max(note.allocatedBytes, liveBytes),
          liveBytes,        std::max(note.externalAllocatedBytes, externalLiveBytes),
          externalLiveBytes};
}

std::vector<BackingStore> findBackingStores(const HeapGraph& graph) {
  std::vector<BackingStore> stores;
  StringId name = 0;
  while (name < graph.strings.size() && graph.strings[name] != "backing_store") name++;
  for (Edge edge = 0; edge < graph.edgeCount(); edge++) {
    if (graph.edgeName[edge] != name || graph.edgeType[edge] != EdgeType::kInternal) continue;
    const Node target = graph.edgeTarget[edge];
    if (graph.nodeType[target] == NodeType::kNative)
      stores.push_back({target, graph.edgeSource(edge)});
  }
  std::sort(stores.begin(), stores.end(), [&](const BackingStore& a, const BackingStore& b) {
    return std::pair(a.store, graph.nodeId[a.owner]) < std::pair(b.store, graph.nodeId[b.owner]);
  });
  const auto sameStore = [](const BackingStore& a, const BackingStore& b) {
    return a.store == b.store;
  };
  stores.erase(std::unique(stores.begin(), stores.end(), sameStore), stores.end());
  return stores;
}

std::vector<Interval> buildTimeline(const HeapGraph& graph,
                                    const std::vector<BackingStore>& stores) {
  if (!graph.isTimeline()) return {};
  const size_t count = graph.ticks.size() - 1;
  std::vector<uint64_t> live(count);
  std::vector<uint64_t> externalLive(count);
  for (const Node node : graph.nodes()) {
    if (!isOnHeap(graph.nodeId[node]) || graph.nodeType[node] == NodeType::kNative) continue;
    if (const auto at = intervalOf(graph.ticks, graph.nodeId[node]))
      live[*at] += graph.nodeBytes[node];
  }
  for (const auto [store, owner] : stores) {
    if (const auto at = intervalOf(graph.ticks, graph.nodeId[owner]))
      externalLive[*at] += graph.nodeBytes[store];
  }
  std::vector<Interval> intervals;
  for (size_t at = 0; at < count; at++) {
    const IntervalNote note = graph.notes ? graph.notes->intervals[at] : IntervalNote();
    intervals.push_back(makeInterval(graph.ticks, at, note, live[at], externalLive[at]));
  }
  return intervals;
}

BirthFilter::BirthFilter(const HeapGraph& graph, const std::vector<BackingStore>& stores,
                         std::optional<TimeRange> range)
    : graph_(graph), stores_(stores), acceptsAll_(!range) {
  if (!range) return;
  if (!graph.isTimeline()) {
    throw Error("NO_TIMELINE",
                "A time range needs a timeline, but this is a plain snapshot. Leave out the range, "
                "or record with startTracking().");
  }
  bool found = false;
  for (size_t end = 1; end < graph.ticks.size(); end++) {
    if (graph.ticks[end].ms <= range->fromMs || graph.ticks[end - 1].ms >= range->toMs) continue;
    if (!std::exchange(found, true)) afterId_ = graph.ticks[end - 1].lastId;
    lastId_ = graph.ticks[end].lastId;
  }
}

Node BirthFilter::origin(Node node) const {
  if (graph_.nodeType[node] != NodeType::kNative) return node;
  const auto found = std::partition_point(stores_.begin(), stores_.end(),
                                          [&](const BackingStore& s) { return s.store < node; });
  return found != stores_.end() && found->store == node ? found->owner : node;
}

bool BirthFilter::accepts(Node node) const {
  if (acceptsAll_) return true;
  const Node dated = origin(node);
  const ObjectId id = graph_.nodeId[dated];
  // Native ids come from a counter of their own, and say nothing about time.
  return id > afterId_ && id <= lastId_ && isOnHeap(id) &&
         graph_.nodeType[dated] != NodeType::kNative;
}

}  // namespace heapline

// The bars of an allocation timeline, and which objects belong to a range of it.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/heap_graph.h"

namespace heapline {

struct Interval {
  double startMs = 0;
  double endMs = 0;
  std::optional<std::string> label;
  uint64_t allocatedBytes = 0;  // Dead or alive: the whole bar in DevTools.
  uint64_t liveBytes = 0;       // Still alive: the bar's blue part.
  uint64_t externalAllocatedBytes = 0;
  uint64_t externalLiveBytes = 0;
};

// Interval i runs from tick i to tick i + 1. An object from before or after the recording has none.
std::optional<size_t> intervalOf(const std::vector<Tick>& ticks, ObjectId id);

Interval makeInterval(const std::vector<Tick>& ticks, size_t at, const IntervalNote& note,
                      uint64_t liveBytes, uint64_t externalLiveBytes);

// V8 gives odd ids to the objects on its heap, and even ids to native ones.
constexpr bool isOnHeap(ObjectId id) { return id % 2 == 1; }

// The contents of an ArrayBuffer. They get their ids after the last tick and have no stack, so they
// are given the time of birth and the stack of the oldest ArrayBuffer that owns them.
struct BackingStore {
  Node store;
  Node owner;
};
// Sorted by store.
std::vector<BackingStore> findBackingStores(const HeapGraph& graph);

// A file that heapline did not write has no figure for what has died, so there the allocated bytes
// equal the live ones.
std::vector<Interval> buildTimeline(const HeapGraph& graph,
                                    const std::vector<BackingStore>& stores);

// What a caller learns of a heap without asking it anything.
struct HeapSummary {
  uint64_t nodeCount = 0;
  uint64_t edgeCount = 0;
  uint64_t totalBytes = 0;
  bool hasStacks = false;
  std::optional<CaptureNotes> notes;
  std::optional<std::vector<Interval>> timeline;
};

struct TimeRange {
  double fromMs = 0;
  double toMs = std::numeric_limits<double>::infinity();
};

// Selects the objects born in the intervals that overlap a range.
class BirthFilter {
 public:
  // Without a range it selects everything. Throws NO_TIMELINE for a range in a plain snapshot.
  BirthFilter(const HeapGraph& graph, const std::vector<BackingStore>& stores,
              std::optional<TimeRange> range);

  [[nodiscard]] bool accepts(Node node) const;
  // The node whose id and stack count for this one: a backing store's owner, or else the node
  // itself.
  [[nodiscard]] Node origin(Node node) const;

 private:
  const HeapGraph& graph_;
  const std::vector<BackingStore>& stores_;
  bool acceptsAll_;
  ObjectId afterId_ = 0;
  ObjectId lastId_ = 0;
};

}  // namespace heapline

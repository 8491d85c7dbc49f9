// What a timeline's file has beyond a snapshot: V8's ids, which tell each object's age, the ticks
// and the stacks.
#pragma once

#include "walker/timeline/object_stacks.h"
#include "walker/timeline/timeline_order.h"

namespace heapline::walker {

class Timeline {
 public:
  Timeline(GraphView& graph, const TimelineOrder& order);

  // For SnapshotIds.
  Column<uint32_t> takeNumbers() { return std::move(numbers_); }

  // The writer reports each object and each Buffer's contents, for the bars.
  void countObject(ObjectId id, uint64_t bytes) { count(id, bytes, liveBytes_); }
  void countContents(ObjectId owner, uint64_t bytes) { count(owner, bytes, externalLiveBytes_); }
  // Gives the order's caller the summary, with the bars added.
  void report(HeapSummary summary) const;

  std::vector<Tick> ticks;
  ObjectStacks stacks;

 private:
  void numberObjects(GraphView& graph);
  void count(ObjectId id, uint64_t bytes, std::vector<uint64_t>& totals) const {
    if (id <= ticks[0].lastId) return;
    if (const auto at = intervalOf(ticks, id)) totals[*at] += bytes;
  }

  const TimelineOrder& order_;
  Column<uint32_t> numbers_;
  std::vector<uint64_t> liveBytes_;
  std::vector<uint64_t> externalLiveBytes_;
};

}  // namespace heapline::walker

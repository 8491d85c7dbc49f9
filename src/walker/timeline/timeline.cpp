#include "walker/timeline/timeline.h"

#include "walker/failed_check.h"

namespace heapline::walker {

Timeline::Timeline(GraphView& graph, const TimelineOrder& order)
    : ticks(order.ticks),
      order_(order),
      numbers_(graph.heap.live.endOfNodes()),
      liveBytes_(ticks.size()),
      externalLiveBytes_(ticks.size()) {
  numberObjects(graph);
  if (order.profiler != 0) stacks = readRecordedStacks(graph.heap, order.profiler);
  if (order.samples) stacks = findSampledStacks(graph.heap, *order.samples);
  graph.names.redact(stacks.traces.frames);
}

void Timeline::numberObjects(GraphView& graph) {
  const LiveHeap& heap = graph.heap;
  uint32_t last = ticks[ticks.size() - 2].lastId / 2;
  Node node = kFirstHeapNode;
  heap.forEach([&](Word object) {
    numbers_[node] = order_.askForId(object) / 2;
    last = std::max(last, numbers_[node++]);
  });
  // To read the samples, V8 has just made tables of where scripts' lines end. They are not the
  // program's doing, and belong to no interval.
  std::vector<Node> own;
  heap.forEach(Kind::kScript, [&](Word script) {
    graph.forEachEdge<EdgeNames::kLeftOut>(graph.subject(script), [&](EdgeType, uint32_t, Word to) {
      if (heap.is(to, Kind::kFixedArray) && numbers_[heap.live.nodeOf(to)] == 0) {
        own.push_back(heap.live.nodeOf(to));
        numbers_[own.back()] = kNone;
      }
    });
  });
  for (node = kFirstHeapNode; node < numbers_.size(); node++) {
    if (numbers_[node] == 0) numbers_[node] = ++last;
  }
  ticks.back().lastId = static_cast<ObjectId>(idOf(last));
  for (const Node one : own) numbers_[one] = ++last;
  check(last < kNone / 2, "the ids of objects have run out");
}

void Timeline::report(HeapSummary summary) const {
  if (!order_.onWritten) return;
  summary.hasStacks = !stacks.traces.frames.empty();
  summary.timeline.emplace();
  for (size_t at = 0; summary.notes && at + 1 < ticks.size(); at++) {
    summary.timeline->push_back(makeInterval(ticks, at, summary.notes->intervals[at],
                                             liveBytes_[at], externalLiveBytes_[at]));
  }
  order_.onWritten(summary);
}

}  // namespace heapline::walker

#include "binding/rows.h"

#include "binding/row_json.h"
#include "core/analysis/allocations/allocations.h"
#include "core/format/profile_file.h"

namespace heapline {
namespace {

Json intervalRow(const Interval& interval) {
  Json row = {{"startMs", interval.startMs}, {"endMs", interval.endMs}};
  if (interval.label) row["label"] = *interval.label;
  row["allocatedBytes"] = interval.allocatedBytes;
  row["liveBytes"] = interval.liveBytes;
  row["externalAllocatedBytes"] = interval.externalAllocatedBytes;
  row["externalLiveBytes"] = interval.externalLiveBytes;
  return row;
}

}  // namespace

std::vector<Frame> parseFrames(const std::string& json) {
  std::vector<Frame> frames;
  for (const Json& row : Json::parse(json))
    frames.push_back({row.at("functionName"), row.at("file"), row.at("line"), row.at("column")});
  return frames;
}

std::string profileJson(const AllocationProfile& profile) {
  const auto callRow = [](const AllocationProfile::Call& call) -> Json {
    return {{"frame", frameRow(call.frame)},
            {"id", call.id},
            {"parent", call.parent},
            {"selfBytes", call.selfBytes}};
  };
  Json samples = Json::array();  // Flat, because a profile of churn can have millions.
  for (const AllocationProfile::Sample& sample : profile.samples) {
    for (const uint64_t field :
         {uint64_t{sample.callId}, sample.bytes, sample.ordinal, sample.objectBytes})
      samples.push_back(field);
  }
  Json result = {{"kind", "profile"}, {"calls", mapRows(profile.calls, callRow)}};
  result["samples"] = std::move(samples);
  if (profile.hasNotes) result["notes"] = Json::parse(serializeNotes(profile.notes));
  return dump(result);
}

std::string timelineJson(const std::vector<Interval>& intervals) {
  return dump(mapRows(intervals, intervalRow));
}

std::string heapJson(const HeapSummary& summary) {
  const auto& [nodeCount, edgeCount, totalBytes, hasStacks, notes, timeline] = summary;
  return dump({{"kind", timeline ? "timeline" : "snapshot"},
               {"nodeCount", nodeCount},
               {"edgeCount", edgeCount},
               {"totalBytes", totalBytes},
               {"hasStacks", hasStacks},
               {"samplingInterval", notes ? notes->samplingInterval : 0},
               {"sourceMapped", notes && notes->isSourceMapped},
               {"hasNotes", notes.has_value()},
               {"timeline", timeline ? mapRows(*timeline, intervalRow) : Json::array()}});
}

std::string heapJson(const Heap& heap) {
  const HeapGraph& graph = heap.graph;
  return heapJson({graph.nodeCount(), graph.edgeCount(), heap.retainedBytes[kRoot],
                   !graph.traces.frames.empty(), graph.notes,
                   graph.isTimeline() ? std::optional(heap.timeline) : std::nullopt});
}

std::string objectJson(const Heap& heap, ObjectId id) {
  const Node node = heap.nodeWithId(id);
  Json row = itemRow(heap, node);
  const Stack stack = stackOfCall(heap.graph, callOf(heap.graph, heap.bornIn({}).origin(node)));
  if (!stack.empty()) row["stack"] = stackRows(stack);
  return dump(row);
}

}  // namespace heapline

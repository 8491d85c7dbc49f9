// What lib can ask of open heaps. To add an analysis, write it in core/analysis and list it here.
#include <map>

#include "binding/row_json.h"
#include "binding/rows.h"
#include "core/analysis/allocations.h"
#include "core/analysis/classes.h"

namespace heapline {
namespace {

struct Question {
  const std::vector<std::shared_ptr<const Heap>>& heaps;
  const Heap& heap;  // The first.
  const Json arguments;
  Progress& progress;

  [[nodiscard]] Node node() const { return heap.nodeWithId(arguments.at("id").get<ObjectId>()); }
  [[nodiscard]] size_t limit() const { return arguments.value("limit", SIZE_MAX); }
  [[nodiscard]] std::optional<TimeRange> range() const {
    if (!arguments.contains("fromMs") && !arguments.contains("toMs")) return std::nullopt;
    const TimeRange whole;
    return TimeRange{arguments.value("fromMs", whole.fromMs), arguments.value("toMs", whole.toMs)};
  }
  [[nodiscard]] Json items(const std::vector<Node>& nodes) const {
    return mapRows(nodes, [&](Node item) { return itemRow(heap, item); });
  }
};

Json classes(const Question& asked) {
  return mapRows(totalByClass(asked.heap, asked.heap.bornIn(asked.range()), asked.progress),
                 [&](const ClassTotal& total) -> Json {
                   const ClassIndex::Class& named = asked.heap.classes.classes[total.id];
                   return {{"key", named.key},
                           {"name", named.name},
                           {"count", total.count},
                           {"selfBytes", total.selfBytes},
                           {"retainedBytes", total.retainedBytes},
                           {"distance", total.distance}};
                 });
}

Json instances(const Question& asked) {
  InstanceQuery query{{}, {}, asked.range(), asked.limit()};
  if (asked.arguments.contains("classKey"))
    query.classKey = asked.arguments.at("classKey").get<std::string>();
  if (asked.arguments.contains("frames"))
    query.frames = asked.arguments.at("frames").get<std::vector<uint32_t>>();
  return asked.items(findInstances(asked.heap, query, asked.progress));
}

Json frames(const Question& asked) { return stackRows(asked.heap.graph.traces.frames); }

Json allocations(const Question& asked) {
  const GroupBy grouping =
      asked.arguments.value("byStack", false) ? GroupBy::kStack : GroupBy::kFunction;
  const auto rows =
      rankAllocations(asked.heap.graph, asked.heap.bornIn(asked.range().value_or(TimeRange())),
                      grouping, asked.arguments.value("ownFolder", ""), asked.limit());
  return mapRows(rows, [](const Survivors& row) -> Json {
    return {{"stack", stackRows(row.stack)},
            {"liveBytes", row.liveBytes},
            {"liveCount", row.liveCount}};
  });
}

}  // namespace

std::string answerJson(const std::vector<std::shared_ptr<const Heap>>& heaps,
                       const std::string& question, const std::string& arguments,
                       Progress& progress) {
  const std::map<std::string, Json (*)(const Question&)> answers{
      {"classes", classes},
      {"instances", instances},
      {"frames", frames},
      {"allocations", allocations},
  };
  progress.report("analysing", 0);
  return dump(answers.at(question)({heaps, *heaps.at(0), Json::parse(arguments), progress}));
}

}  // namespace heapline

// One question of lib's about open heaps, with its arguments. questions.cpp lists them all.
#pragma once

#include <memory>

#include "binding/row_json.h"
#include "core/analysis/paths/neighbours.h"

namespace heapline {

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
  [[nodiscard]] HeapPaths paths() const { return {heap, heap.readablePaths(progress)}; }
  [[nodiscard]] Json neighbours(const std::vector<Neighbour>& found) const {
    return mapRows(found, [&](const Neighbour& neighbour) {
      Json row = itemRow(heap, neighbour.node);
      row["edge"] = edgeLabel(heap, neighbour.source, neighbour.edge);
      row["edgeType"] = edgeTypeName(heap.graph.edgeType[neighbour.edge]);
      return row;
    });
  }
  [[nodiscard]] Json items(const std::vector<Node>& nodes) const {
    return mapRows(nodes, [&](Node item) { return itemRow(heap, item); });
  }
};

// These are in growth_questions.cpp.
Json leakEvidence(const Question& asked);
Json waitingVariables(const Question& asked);
Json holdings(const Question& asked);
Json holdingEvidence(const Question& asked);
Json numbersAround(const Question& asked);
// And these in inspect_questions.cpp.
Json inspect(const Question& asked);
Json namedHolders(const Question& asked);

}  // namespace heapline

#include "binding/row_json.h"

#include <array>

namespace heapline {

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json frameRow(const Frame& frame) {
  return {{"functionName", frame.functionName},
          {"file", frame.file},
          {"line", frame.line},
          {"column", frame.column}};
}

Json stackRows(const Stack& stack) { return mapRows(stack, frameRow); }

Json itemRow(const Heap& heap, Node node) {
  return {{"id", heap.graph.nodeId[node]},
          {"name", heap.nameOf(node)},
          {"type", heap.graph.typeName(heap.graph.nodeType[node])},
          {"selfBytes", heap.shallowBytes[node]},
          {"retainedBytes", heap.retainedBytes[node]},
          {"distance", heap.distances[node]}};
}

Json holderRow(const HolderName& holder) {
  // In the order of the enums.
  constexpr std::array kRoots{"variable", "object", "global", "string"};
  constexpr std::array kSegments{"property", "symbol",       "index",   "anyEntry",
                                 "mapValue", "weakMapValue", "withheld"};
  const auto segmentRow = [&](const HolderName::Segment& segment) {
    Json row = {{"kind", kSegments.at(static_cast<size_t>(segment.kind))}};
    if (!segment.name.empty()) row["name"] = segment.name;
    if (segment.isKey) row["isKey"] = true;
    return row;
  };
  return {
      {"root", {{"kind", kRoots.at(static_cast<size_t>(holder.root))}, {"name", holder.rootName}}},
      {"segments", mapRows(holder.segments, segmentRow)},
      {"container", holder.container}};
}

Json pathRows(const Heap& heap, const std::vector<Step>& path) {
  return mapRows(path, [&](const Step& step) {
    Json row = {{"edge", step.edge},
                {"name", heap.nameOf(step.node)},
                {"id", heap.graph.nodeId[step.node]},
                {"type", heap.graph.typeName(heap.graph.nodeType[step.node])},
                {"edgeType", step.edgeType ? edgeTypeName(*step.edgeType) : "root"}};
    if (step.times > 0) row["repeat"] = {{"steps", step.period}, {"times", step.times}};
    if (step.skipped > 0) row["skipped"] = step.skipped;
    if (step.isKey) row["isKey"] = true;
    if (const auto origin = heap.scripts().originOf(step.node)) row["origin"] = frameRow(*origin);
    if (&step != path.data() && heap.graph.name((&step - 1)->node) == "(Stack roots)")
      row["runningIn"] = stackRows(functionsHolding(heap, (&step - 1)->node, step.node));
    if (step.variable) {
      row["variable"] = {{"seenFrom", frameRow(step.variable->seenFrom)},
                         {"viewerId", step.variable->viewerId},
                         {"scopesOut", step.variable->scopesOut},
                         {"neighbours", step.variable->neighbours},
                         {"isExport", step.variable->isExport}};
    }
    return row;
  });
}

Json specimenRow(const Heap& heap, const Specimen& specimen) {
  return {{"type", heap.graph.typeName(specimen.type)},
          {"name", specimen.constructor},
          {"bytes", specimen.bytes},
          {"keys", specimen.keys},
          {"origin", specimen.origin ? frameRow(*specimen.origin) : Json()}};
}

Json heavyLinkRows(const Heap& heap, const std::vector<HeavyLink>& links) {
  return mapRows(links, [&](const HeavyLink& link) -> Json {
    Json row = {
        {"share", link.share}, {"entries", link.entries}, {"path", pathRows(heap, link.path)}};
    if (link.freedShare) row["freedShare"] = *link.freedShare;
    return row;
  });
}

Json sharerRows(const Heap& heap, const std::vector<NamedSharer>& sharers) {
  return mapRows(sharers, [&](const NamedSharer& sharer) -> Json {
    return {{"holder", holderRow(sharer.holder)},
            {"holderId", sharer.path.empty() ? 0 : heap.graph.nodeId[sharer.path.back().node]},
            {"path", pathRows(heap, sharer.path)},
            {"freesTogetherBytes", sharer.freesTogetherBytes}};
  });
}

}  // namespace heapline

// The questions whose answers are observations for lib/verdict.
#include "binding/question.h"
#include "core/analysis/growth/holding_evidence.h"
#include "core/analysis/holders/numbers_around.h"

namespace heapline {
namespace {

Json evidenceRows(const Heap& after, const std::vector<LeakEvidence>& found) {
  return mapRows(found, [&](const LeakEvidence& row) -> Json {
    const auto keptRow = [](const KeptClass& kept) -> Json {
      return {{"name", kept.name},
              {"count", kept.count},
              {"isCountSure", kept.isCountSure},
              {"bytes", kept.bytes},
              {"origin", kept.origin ? frameRow(*kept.origin) : Json()}};
    };
    const auto classRow = [](const Trial::Class& one) -> Json {
      return {{"name", one.name}, {"count", one.count}, {"bytes", one.bytes}};
    };
    return {{"key", std::to_string(row.key)},
            {"holder", holderRow(row.holder)},
            {"script", row.script},
            {"holderId", row.holderId},
            {"parentId", row.parentId},
            {"path", pathRows(after, row.path)},
            {"isChain", row.isChain},
            {"isInternal", row.isInternal},
            {"isNew", row.isNew},
            {"bytesDelta", row.bytesDelta},
            {"externalBytesDelta", row.externalBytesDelta},
            {"objectsDelta", row.objectsDelta},
            {"bornBytes", row.bornBytes},
            {"itemsByInterval", row.itemsByInterval},
            {"storeBytesBefore", row.storeBytesBefore},
            {"storeBytesAfter", row.storeBytesAfter},
            {"largestStoreBytes", row.largestStoreBytes},
            {"kept", mapRows(row.kept, keptRow)},
            {"classes", mapRows(row.classes, classRow)},
            {"itemClass", row.itemClass},
            {"stack", stackRows(row.stack)},
            {"specimen", row.specimen ? specimenRow(after, *row.specimen) : Json()},
            {"heavyLinks", heavyLinkRows(after, row.heavyLinks)},
            {"freesBytes", row.freesBytes ? Json(*row.freesBytes) : Json()},
            {"sharedWith", sharerRows(after, row.sharers)},
            {"sharesWith", row.sharesWith}};
  });
}

// lib does not parse this text. It stores it, and passes it to holdingEvidence as `earlierParts`.
std::string spellParts(const std::vector<HoldingPart>& parts) {
  return dump(mapRows(parts, [](const HoldingPart& part) {
    return Json{part.key, part.count, part.bytes};
  }));
}

std::vector<HoldingPart> parseParts(const std::string& text) {
  std::vector<HoldingPart> parts;
  for (const Json& row : Json::parse(text)) parts.push_back({row.at(0), row.at(1), row.at(2)});
  return parts;
}

}  // namespace

Json leakEvidence(const Question& asked) {
  const Heap& after = *asked.heaps.at(1);
  if (asked.heap.graph.notes.value().idEpoch != after.graph.notes.value().idEpoch) {
    throw Error("INTERRUPTED",
                "V8 discarded the object ids in mid-hunt, which it does when any debugger or "
                "inspector session disconnects. Hunt again.");
  }
  const EvidenceQuery query{{asked.arguments.at("start"), asked.arguments.at("samplingInterval")},
                            asked.arguments.at("ownFolder")};
  const auto found = gatherLeakEvidence(asked.heap, after, query, asked.progress);
  return evidenceRows(after, found);
}

// Of a census: the variables of waiting functions that have much, each with all that is above it.
Json waitingVariables(const Question& asked) {
  const HeapPaths paths = asked.paths();
  const HeapGraph& graph = paths.graph;
  Json rows = Json::array();
  for (const Node above : paths.tree.order) {
    for (const Edge edge : graph.edges(above)) {
      if (graph.edgeType[edge] != EdgeType::kWeak || graph.edgeText(edge) != kWaitingCall) continue;
      const Node call = graph.edgeTarget[edge];
      for (const Edge toValue : graph.edges(call)) {
        const Node value = graph.edgeTarget[toValue];
        rows.push_back({{"bytes", graph.nodeBytes[value]},
                        {"path", pathRows(asked.heap, {{call, "", std::nullopt},
                                                       {value, "", EdgeType::kInternal}})},
                        {"aboveIds", mapRows(paths.tree.pathTo(above),
                                             [&](Node node) { return graph.nodeId[node]; })}});
      }
    }
  }
  return rows;
}

Json holdings(const Question& asked) {
  const std::vector<ObjectId> earlierLastIds = asked.arguments.at("earlierLastIds");
  const Holdings found(asked.paths(), asked.arguments.at("samplingInterval"), asked.progress,
                       earlierLastIds);
  const auto cohortRow = [](const auto& cohort) { return Json{cohort.first, cohort.second}; };
  const auto row = [&](const Holding& holding) -> Json {
    return {
        {"key", std::to_string(holding.key)},
        {"holder", holderRow(holding.name)},
        {"script", holding.script},
        {"bytes", holding.bytes},
        {"storeBytes", holding.storeBytes},
        {"externalBytes", holding.externalBytes},
        {"samplesByAge", mapRows(holding.samplesByAge, cohortRow)},
        {"sampledBytes", holding.sampledBytes},
        {"within",
         holding.within == kNone ? Json() : Json(std::to_string(found.all[holding.within].key))},
        {"entries", holding.entries},
        {"parts", spellParts(holding.parts)}};
  };
  return {{"totalBytes", found.totalBytes},
          {"liveBytes", found.liveBytes},
          {"externalBytes", found.externalBytes},
          {"lastId", found.lastId},
          {"holdings", mapRows(found.all, row)}};
}

Json holdingEvidence(const Question& asked) {
  HoldingQuery query{{}, asked.arguments.at("ownFolder"), asked.arguments.at("samplingInterval")};
  for (const Json& one : asked.arguments.at("holdings")) {
    query.grown.push_back({std::stoull(one.at("key").get<std::string>()),
                           one.at("grownBytes"),
                           parseParts(one.at("earlierParts")),
                           {},
                           one.value("wasEmpty", false),
                           one.value("storeBytes", int64_t{0})});
    for (const std::string key : one.at("memberKeys"))
      query.grown.back().memberKeys.push_back(std::stoull(key));
  }
  return evidenceRows(asked.heap, gatherHoldingEvidence(asked.paths(), query, asked.progress));
}

Json numbersAround(const Question& asked) {
  const HeapGraph& graph = asked.heap.graph;
  std::vector<Node> objects;
  for (const ObjectId id : asked.arguments.at("ids")) objects.push_back(asked.heap.nodeWithId(id));
  Json byId = Json::object();
  for (const auto& [node, object] : findNumbersAround(graph, objects)) {
    Json& row = byId[std::to_string(graph.nodeId[node])];
    row = {{"numbers", object.numbers}, {"links", Json::object()}};
    for (const auto& [name, target] : object.links) row["links"][name] = graph.nodeId[target];
    if (object.outerScope != kNone) row["outerScope"] = graph.nodeId[object.outerScope];
  }
  return byId;
}

}  // namespace heapline

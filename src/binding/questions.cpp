// What lib can ask of open heaps. To add an analysis, write it in core/analysis and list it here.
#include <map>

#include "binding/question.h"
#include "binding/rows.h"
#include "binding/waste_rows.h"
#include "core/analysis/allocations/allocations.h"
#include "core/analysis/classes/classes.h"
#include "core/analysis/growth/diff.h"
#include "core/analysis/holders/contents.h"
#include "core/analysis/holders/suspects.h"
#include "core/analysis/overview.h"
#include "core/analysis/paths/neighbours.h"

namespace heapline {
namespace {

Json classes(const Question& asked) {
  const Heap& heap = asked.heap;
  const auto totals = totalByClass(heap, heap.bornIn(asked.range()), asked.progress);
  return mapRows(totals, [&](const ClassTotal& total) {
    const ClassIndex::Class& named = heap.classes.classes[total.id];
    Json row = {{"key", named.key},
                {"name", named.name},
                {"count", total.count},
                {"selfBytes", total.selfBytes},
                {"retainedBytes", total.retainedBytes},
                {"distance", total.distance}};
    // Functions have origins too, but they are all in one class.
    if (heap.graph.nodeType[total.example] != NodeType::kObject) return row;
    if (const auto origin = heap.scripts().originOf(total.example))
      row["origin"] = frameRow(*origin);
    return row;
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

Json scripts(const Question& asked) {
  return mapRows(asked.heap.scripts().byId(), [](const auto& entry) -> Json {
    return {{"file", entry.second.file}, {"sourceId", entry.second.sourceId}};
  });
}

Json overview(const Question& asked) {
  const HeapPaths paths = asked.paths();
  const Overview found =
      surveyHeap(paths, asked.arguments.at("classKeys").get<std::vector<std::string>>(),
                 asked.arguments.at("barOfInterval").get<std::vector<uint32_t>>(),
                 asked.arguments.value("ownFolder", ""), asked.progress);
  const auto barRow = [](const Share& bar) { return Json{bar.of, bar.count, bar.bytes}; };
  const auto placeRow = [&](const Example& place) -> Json {
    return {{"count", place.count},
            {"bytes", place.bytes},
            {"bars", mapRows(place.bars, barRow)},
            {"path", pathRows(asked.heap, foldedPath(paths, place.of))}};
  };
  const auto callRow = [&](const Example& call) -> Json {
    return {{"count", call.count},
            {"bytes", call.bytes},
            {"bars", mapRows(call.bars, barRow)},
            {"stack", stackRows(stackOfCall(paths.graph, call.of))}};
  };
  const auto classRow = [&](const ClassOverview& one) -> Json {
    return {{"paths", mapRows(one.places, placeRow)},
            {"stacks", mapRows(one.calls, callRow)},
            {"bars", mapRows(one.bars, barRow)},
            {"own", {{"count", one.own.count}, {"bytes", one.own.bytes}}}};
  };
  const auto functionRow = [&](const FunctionOverview& one) -> Json {
    return {{"frame", frameRow(paths.graph.traces.frames[one.frame])},
            {"bars", mapRows(one.bars, barRow)}};
  };
  return {{"classes", mapRows(found.classes, classRow)},
          {"functions", mapRows(found.functions, functionRow)}};
}

Json allocations(const Question& asked) {
  const GroupBy grouping =
      asked.arguments.value("byStack", false) ? GroupBy::kStack : GroupBy::kFunction;
  const auto rows =
      rankAllocations(asked.heap.graph, asked.heap.bornIn(asked.range().value_or(TimeRange())),
                      grouping, asked.arguments.value("ownFolder", ""), asked.limit());
  return mapRows(rows, [&](const Survivors& row) {
    Json out = {{"stack", stackRows(row.stack)},
                {"liveBytes", row.liveBytes},
                {"liveCount", row.liveCount}};
    if (asked.heap.graph.samplingInterval() > 0) out["estimated"] = true;
    return out;
  });
}

Json retainers(const Question& asked) {
  return asked.neighbours(findRetainers(asked.paths(), asked.node(), asked.limit()));
}

Json children(const Question& asked) {
  return asked.neighbours(findChildren(asked.heap, asked.node(), asked.limit()));
}

Json dominators(const Question& asked) {
  return asked.items(findDominators(asked.heap, asked.node(), asked.limit()));
}

Json pathTo(const Question& asked) {
  return pathRows(asked.heap, foldedPath(asked.paths(), asked.node()));
}

Json suspects(const Question& asked) {
  const HeapPaths paths = asked.paths();
  const auto found = findSuspects({paths, asked.progress}, asked.limit());
  std::vector<Claim> claims;
  claims.reserve(found.size());
  for (const Suspect& suspect : found) claims.push_back({suspect.holder, suspect.bytes});
  const auto trials = trialsOf(paths, claims, asked.progress);
  return mapRows(found, [&](const Suspect& suspect) {
    const Node node = paths.ownerOf(suspect.holder.node);
    Json row = itemRow(asked.heap, node);
    row["holder"] = holderRow(nameHolder(paths, node, false));
    row["heldBytes"] = suspect.bytes;
    row["heldCount"] = suspect.count;
    row["share"] =
        static_cast<double>(suspect.bytes) / static_cast<double>(asked.heap.retainedBytes[kRoot]);
    row["path"] = pathRows(asked.heap, foldedPath(paths, node));
    if (const auto entries = countEntries(paths.graph, node); entries && !suspect.holder.isChain)
      row["entries"] = *entries;
    if (const auto& trial = trials[&suspect - found.data()]) {
      row["freesBytes"] = trial->freesBytes;
      row["sharedWith"] = sharerRows(asked.heap, nameSharers(paths, *trial));
    }
    return row;
  });
}

Json diff(const Question& asked) {
  const Heap& after = *asked.heaps.at(1);
  const Heap* final = asked.heaps.size() > 2 ? asked.heaps[2].get() : nullptr;
  const HeapDiff found = diffHeaps(asked.heap, after, final, asked.progress);
  Json result = {{"matchedBy", found.isById ? "id" : "path"}};
  result["classes"] = mapRows(found.classes, [](const ClassDelta& delta) -> Json {
    return {
        {"name", delta.name}, {"countDelta", delta.countDelta}, {"bytesDelta", delta.bytesDelta}};
  });
  result["holders"] = mapRows(found.holders, [&](const HolderDelta& delta) -> Json {
    const Heap& heap = delta.isGone ? asked.heap : after;
    return {{"holder", holderRow(delta.name)}, {"holderId", heap.graph.nodeId[delta.holder]},
            {"isGone", delta.isGone},          {"countDelta", delta.countDelta},
            {"bytesDelta", delta.bytesDelta},  {"path", pathRows(heap, delta.path)}};
  });
  if (final == nullptr) return result;
  result["survivors"] = mapRows(found.survivors, [&](const SurvivingClass& row) -> Json {
    return {{"name", row.name},
            {"count", row.count},
            {"bytes", row.bytes},
            {"path", pathRows(*final, row.path)}};
  });
  return result;
}

Json waste(const Question& asked) {
  const HeapPaths paths = asked.paths();
  const std::string ownFolder = asked.arguments.at("ownFolder");
  return wasteRows(paths, findWaste(paths, ownFolder, asked.limit(), asked.progress));
}

Json contents(const Question& asked) {
  const HeapPaths paths = asked.paths();
  Contents found = describeContents(paths, asked.node());
  if (asked.arguments.value("triesLinks", false)) {
    const Claim claim{{asked.node(), false}, 0, found.heavyLinks};
    if (const auto trial = trialsOf(paths, {&claim, 1}, asked.progress).front())
      noteFreedShares(paths, *trial, found.heavyLinks);
  }
  return {{"entry", found.entry ? specimenRow(asked.heap, *found.entry) : Json()},
          {"function", found.function ? frameRow(*found.function) : Json()},
          {"heavyLinks", heavyLinkRows(asked.heap, found.heavyLinks)}};
}

}  // namespace

std::string answerJson(const std::vector<std::shared_ptr<const Heap>>& heaps,
                       const std::string& question, const std::string& arguments,
                       Progress& progress) {
  const std::map<std::string, Json (*)(const Question&)> answers{
      {"classes", classes},
      {"instances", instances},
      {"frames", frames},
      {"scripts", scripts},
      {"overview", overview},
      {"retainers", retainers},
      {"children", children},
      {"dominators", dominators},
      {"pathTo", pathTo},
      {"suspects", suspects},
      {"waste", waste},
      {"contents", contents},
      {"diff", diff},
      {"leakEvidence", leakEvidence},
      {"holdings", holdings},
      {"waitingVariables", waitingVariables},
      {"holdingEvidence", holdingEvidence},
      {"numbersAround", numbersAround},
      {"allocations", allocations},
      {"inspect", inspect},
      {"namedHolders", namedHolders},
  };
  progress.report("analysing", 0);
  return dump(answers.at(question)({heaps, *heaps.at(0), Json::parse(arguments), progress}));
}

}  // namespace heapline

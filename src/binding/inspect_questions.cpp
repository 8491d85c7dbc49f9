// The questions about what a selector names. lib/results/inspection.js asks them.
#include <numeric>

#include "binding/question.h"
#include "core/analysis/holders/piles.h"
#include "core/analysis/inspect/grouping.h"
#include "core/analysis/inspect/keepers.h"
#include "core/analysis/privacy/redaction.h"
#include "core/base/text.h"

namespace heapline {
namespace {

// A container is shown whole up to this size, as by util.inspect, and otherwise by a few entries.
constexpr size_t kMaxWholeEntries = 100, kFewEntries = 10;
constexpr size_t kMaxValuesInRow = 2000;

std::vector<SelectorStep> parseSteps(const Json& rows) {
  // In the order of the enum.
  constexpr std::array<std::string_view, 11> kKinds{"name",    "class",        "id",      "global",
                                                    "field",   "key",          "entries", "links",
                                                    "leadsTo", "weakMapValue", "where"};
  std::vector<SelectorStep> steps;
  for (const Json& row : rows) {
    const auto kind = std::ranges::find(kKinds, row.at("kind").get<std::string>()) - kKinds.begin();
    steps.push_back({static_cast<SelectorStep::Kind>(kind), row.value("name", ""),
                     parseSteps(row.value("path", Json::array()))});
  }
  return steps;
}

// Writes a value as lib/results/value-text.js reads it.
class ValueRow {
 public:
  explicit ValueRow(const Heap& heap) : heap_(heap), graph_(heap.graph), values_(heap.values()) {}

  // `depth` is how many levels of objects show their contents.
  Json of(const Value& value, int depth) {
    using enum Value::Kind;
    const auto text = values_.spell(value);
    if (value.kind == kName) return {{"type", "string"}, {"text", *text}};
    if (value.kind == kNumber) return {{"type", "number"}, {"text", *text}};
    if (value.kind != kObject) return {{"type", text.value_or("unknown")}};
    const NodeType type = graph_.nodeType[value.node];
    if (isText(type)) return {{"type", "string"}, {"text", text ? Json(*text) : Json()}};
    Json row = {{"type", graph_.typeName(type)},
                {"id", graph_.nodeId[value.node]},
                {"name", shorten(graph_.name(value.node), 1024)}};
    if (const auto origin = heap_.scripts().originOf(value.node)) row["origin"] = frameRow(*origin);
    if (type == NodeType::kSymbol) {
      const Node description = graph_.internalTarget(value.node, "name");
      row["name"] = description == kNone ? "" : values_.textOf(description).value_or("");
    }
    if (type == NodeType::kObject) addContents(row, value.node, depth);
    return row;
  }

 private:
  void addContents(Json& row, Node node, int depth) {
    if (const auto size = values_.sizeOf(node)) row["size"] = *size;
    if (graph_.name(node) == "Date") row["time"] = of(values_.numberIn(node), 0);
    const bool hasTable = values_.tableOf(node) != kNone;
    row["hasTable"] = hasTable;
    if (depth <= 0 || shown_ > kMaxValuesInRow) return;
    std::vector<Member> entries;
    uint64_t count = 0;
    const auto add = [&](const Member& entry) {
      if (count++ < kMaxWholeEntries) entries.push_back(entry);
    };
    hasTable ? values_.forEachEntry(node, add) : values_.forEachElement(node, add);
    row["entryCount"] = count;
    row["entries"] = membersRow(entries, count, depth);
    const std::vector<Member> fields = values_.fieldsOf(node);
    row["fieldCount"] = fields.size();
    row["fields"] = membersRow(fields, fields.size(), depth);
  }

  Json membersRow(std::span<const Member> members, uint64_t count, int depth) {
    Json rows = Json::array();
    for (const auto& [key, value] : members.first(count > kMaxWholeEntries ? kFewEntries : count)) {
      shown_++;
      rows.push_back(Json::array(
          {key.kind == Value::Kind::kAbsent ? Json() : of(key, depth - 1), of(value, depth - 1)}));
    }
    return rows;
  }

  const Heap& heap_;
  const HeapGraph& graph_;
  const Values& values_;
  size_t shown_ = 0;
};

class Inspection {
 public:
  explicit Inspection(const Question& asked)
      : asked_(asked),
        heap_(asked.heap),
        selector_(heap_, asked.progress),
        steps_(parseSteps(asked.arguments.at("steps"))),
        selection_(selector_.select(steps_)) {}

  Json answer() {
    if (selection_.failedStep)
      return {{"failedStep", *selection_.failedStep},
              {"names", selection_.names},
              {"hasNumbers", hasNumbers()},
              {"isRedacted", isRedacted(heap_.graph)}};
    const Json& wanted = asked_.arguments.at("wanted");
    const auto wants = [&](const char* name) { return std::ranges::count(wanted, Json(name)) > 0; };
    const bool mayOpen = !steps_.back().selectsEntries();
    if (wants("keys") && selection_.items.size() == 1 && mayOpen)
      selection_ = selector_.entriesOf(std::move(selection_));
    if ((wants("groups") || wants("breakdown")) && mayOpen)
      selection_ = selector_.openedUp(std::move(selection_));
    result_ = {{"count", selection_.items.size() + selection_.unlisted},
               {"unlisted", selection_.unlisted},
               {"namedBytes", selection_.namedBytes},
               {"hasNumbers", hasNumbers()},
               {"isRedacted", isRedacted(heap_.graph)},
               {"namesakes", asked_.items(selection_.namesakes)}};
    if (wants("rows")) addRows();
    if (wants("frees")) addFrees();
    if (wants("groups")) addGroups();
    if (wants("keys")) addPage("groups", groupByKeys(selector_, selection_), namedRow("value"));
    if (wants("holders")) addHolders();
    if (wants("breakdown")) addBreakdown();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool hasNumbers() const { return !heap_.graph.scalars.empty(); }

  static std::function<Json(const NamedGroup&)> namedRow(const char* field) {
    return [field](const NamedGroup& one) -> Json {
      return {{field, one.name}, {"count", one.count}, {"bytes", one.bytes}};
    };
  }

  // The rows from `offset` on, and how many there are in all.
  template <typename Row, typename ToJson>
  void addPage(const std::string& name, const std::vector<Row>& rows, ToJson toJson) {
    const size_t first = std::min(rows.size(), asked_.arguments.value("offset", size_t{0}));
    const size_t count = std::min(rows.size() - first, asked_.limit());
    result_[name] = mapRows(std::span(rows).subspan(first, count), toJson);
    result_["totals"][name] = rows.size();
  }

  void addRows() {
    const int depth = asked_.arguments.at("depth");
    addPage("rows", selection_.items, [&](const Selected& item) {
      Json row = {{"value", ValueRow(heap_).of(item.value, depth + 1)}};
      if (item.key.kind != Value::Kind::kAbsent) row["key"] = ValueRow(heap_).of(item.key, 1);
      if (item.value.node != kNone) {
        row["id"] = heap_.graph.nodeId[item.value.node];
        row["retainedBytes"] = heap_.retainedBytes[item.value.node];
      }
      return row;
    });
  }

  void addFrees() {
    const Node node = selection_.items.size() == 1 ? selection_.items[0].value.node : kNone;
    const bool isContainer = node != kNone && heap_.values().isContainer(node);
    Selection entries = isContainer ? selector_.entriesOf(selection_) : Selection();
    const uint64_t entryCount = entries.items.size() + entries.unlisted;
    // Its storage goes with its entries.
    for (const char* name : {"table", "elements", "properties"}) {
      const Node storage = isContainer ? heap_.graph.internalTarget(node, name) : kNone;
      if (storage != kNone) entries.items.push_back({{{}, {Value::Kind::kObject, storage}}, node});
    }
    const std::array<const Selection*, 2> both{&selection_, &entries};
    const auto freed =
        bytesFreedWithout(asked_.paths(), std::span(both).first(isContainer ? 2 : 1));
    result_["freesBytes"] = freed[0];
    if (!isContainer) return;
    result_["entries"] = entryCount;
    result_["entriesFreeBytes"] = freed[1];
  }

  void addGroups() {
    const auto groups =
        groupByField(selector_, selection_, parseSteps(asked_.arguments.at("path")));
    addPage("groups", groups, [&](const ValueGroup& group) -> Json {
      return {{"value", group.value ? ValueRow(heap_).of(*group.value, 1) : Json()},
              {"count", group.count},
              {"bytes", group.bytes}};
    });
  }

  void addHolders() {
    const HeapPaths paths = asked_.paths();
    addPage("holders", findKeepers(paths, selection_), [&](const Keeper& keeper) -> Json {
      return {{"holder", holderRow(nameKeeper(paths, keeper))},
              {"holderId", heap_.graph.nodeId[keeper.owner]},
              {"path", pathRows(heap_, pathOfKeeper(paths, keeper))},
              {"count", keeper.count}};
    });
  }

  void addBreakdown() {
    const Breakdown found = breakDown(asked_.paths(), selection_);
    result_["ownBytes"] = found.ownBytes;
    addPage("fields", found.fields, namedRow("name"));
    addPage("classes", found.classes, namedRow("name"));
  }

  const Question& asked_;
  const Heap& heap_;
  const Selector selector_;
  const std::vector<SelectorStep> steps_;
  Selection selection_;
  Json result_;
};

}  // namespace

Json inspect(const Question& asked) { return Inspection(asked).answer(); }

// The holders of most, by the names that reports give them.
Json namedHolders(const Question& asked) {
  const PiledHeap heap(asked.paths(), asked.progress);
  std::vector<uint32_t> piles(heap.piles.all.size());
  std::iota(piles.begin(), piles.end(), 0);
  std::ranges::stable_sort(piles, std::greater(),
                           [&](uint32_t at) { return heap.piles.all[at].bytes; });
  piles.resize(std::min(piles.size(), asked.limit()));
  return mapRows(piles, [&](uint32_t pile) -> Json {
    const Node node = heap.paths.ownerOf(heap.holderOf(pile).node);
    return {{"holder", holderRow(nameHolder(heap.paths, node, false))},
            {"holderId", asked.heap.graph.nodeId[node]},
            {"path", pathRows(asked.heap, foldedPath(heap.paths, node))}};
  });
}

}  // namespace heapline

#include "core/graph/edge_rules.h"

#include <charconv>
#include <optional>

#include "core/base/text.h"

namespace heapline {
namespace {

bool isDomRoot(const HeapGraph& graph, Node node) {
  return graph.nodeType[node] == NodeType::kSynthetic && graph.name(node) == "(Document DOM trees)";
}

// N / part of key (K @1) -> value (V @3) pair in WeakMap (table @5)
std::optional<WeakMapPairs::Pair> parsePair(std::string_view name) {
  constexpr std::string_view kTable = ") pair in WeakMap (table @";
  constexpr size_t kMissing = std::string_view::npos;
  if (!name.ends_with(')')) return std::nullopt;
  const size_t start = name.find(" / part of key (");
  const size_t table = name.rfind(kTable);
  if (start == kMissing || table == kMissing || !isDigits(name.substr(0, start)))
    return std::nullopt;
  // DevTools does not recognize a pair whose value is a string of several lines.
  for (const char* lineBreak : {"\n", "\r", "\u2028", "\u2029"}) {
    if (name.find(lineBreak) != kMissing) return std::nullopt;
  }
  ObjectId tableId = 0;
  const char* last = &name.back();
  if (std::from_chars(name.data() + table + kTable.size(), last, tableId).ptr != last)
    return std::nullopt;
  return WeakMapPairs::Pair{name.substr(start), tableId};
}

}  // namespace

bool isUserRoot(const HeapGraph& graph, Node node) {
  return graph.nodeType[node] != NodeType::kSynthetic || isDomRoot(graph, node);
}

bool hasUserRoots(const HeapGraph& graph) {
  for (const Edge edge : graph.edges(kRoot)) {
    if (isUserRoot(graph, graph.edgeTarget[edge])) return true;
  }
  return false;
}

WeakMapPairs::WeakMapPairs(const HeapGraph& graph)
    : graph_(graph), isPairName_(graph.strings.size()) {
  for (StringId id = 0; id < graph.strings.size(); id++) {
    if (const auto pair = parsePair(graph.strings[id])) {
      isPairName_[id] = 1;
      pairs_.emplace(id, *pair);
    }
  }
  if (pairs_.empty()) return;
  std::unordered_map<ObjectId, Node> byId;
  for (const auto& [name, pair] : pairs_) byId.emplace(pair.tableId, kNone);
  for (Node node = 0; node < graph.nodeCount(); node++) {
    if (graph.nodeType[node] != NodeType::kArray) continue;
    if (const auto table = byId.find(graph.nodeId[node]); table != byId.end()) table->second = node;
  }
  for (auto& [name, pair] : pairs_) pair.table = byId.at(pair.tableId);
  for (const auto [id, table] : byId) {
    if (table != kNone) tables.push_back(table);
  }
}

RetainingEdges::RetainingEdges(const HeapGraph& graph, const WeakMapPairs& pairs,
                               const Progress& progress)
    : graph_(graph), pairs_(pairs), marks_(graph.nodeCount()) {
  uint8_t* const marks = marks_.begin();
  for (const Node target : graph.edgeTarget) {
    if (marks[target] < kShared) marks[target]++;
  }
  Column<Node> stack(graph.nodeCount());
  size_t depth = 0;
  const auto reach = [&](Node node) {
    if ((marks[node] & kProgramOwned) != 0) return;
    marks[node] |= kProgramOwned;
    stack[depth++] = node;
  };
  for (const Edge edge : graph.edges(kRoot)) {
    const EdgeType type = graph.edgeType[edge];
    const Node target = graph.edgeTarget[edge];
    if (type == EdgeType::kShortcut || (type == EdgeType::kElement && isDomRoot(graph, target)))
      reach(target);
  }
  for (size_t step = 0; depth > 0; step++) {
    progress.poll(step);
    for (const Edge edge : graph.edges(stack[--depth])) {
      if (graph.edgeType[edge] != EdgeType::kWeak) reach(graph.edgeTarget[edge]);
    }
  }
}

}  // namespace heapline

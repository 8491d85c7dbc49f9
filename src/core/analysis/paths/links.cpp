#include "core/analysis/paths/links.h"

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace heapline {
namespace {

// Ids, URLs and dates, as opposed to names that someone typed.
bool looksGenerated(std::string_view key) {
  if (key.starts_with("<symbol")) return false;
  const auto digits =
      std::count_if(key.begin(), key.end(), [](char c) { return c >= '0' && c <= '9'; });
  return digits >= 3 || isDigits(key) || key == kHiddenKey ||
         key.find_first_of("/\\:") != std::string_view::npos;
}

bool isDictionary(const HeapGraph& graph, Node node) {
  const uint32_t fields = graph.edges(node).size();
  if (fields <= kMaxPlainFields) return false;
  return graph.name(node) == "Object" || (fields > kMaxFields && !isGlobal(graph, node));
}

}  // namespace

Link describeLink(const HeapGraph& graph, Node source, Edge edge) {
  const std::string_view text = graph.edgeText(edge);
  switch (graph.edgeType[edge]) {
    case EdgeType::kContext: return {Link::Kind::kVariable, text};
    case EdgeType::kProperty:
      return {looksGenerated(text) || isDictionary(graph, source) ? Link::Kind::kEntry
                                                                  : Link::Kind::kProperty,
              text};
    case EdgeType::kElement:
    case EdgeType::kHidden: return {Link::Kind::kEntry, {}};
    default: break;
  }
  if (!text.empty() && (text[0] < '0' || text[0] > '9')) return {Link::Kind::kInternal, text};
  // An ES module keeps each export in a cell, and its table has the name in the slot before.
  const Node target = graph.edgeTarget[edge];
  if (graph.nodeType[target] == NodeType::kHidden && edge > graph.firstEdge[source] &&
      graph.nodeType[graph.edgeTarget[edge - 1]] == NodeType::kString &&
      graph.name(target) == "system / Cell") {
    return {Link::Kind::kVariable, graph.name(graph.edgeTarget[edge - 1])};
  }
  return {Link::Kind::kEntry, {}};
}

std::optional<int64_t> slotNumberOf(const HeapGraph& graph, Edge edge) {
  const std::string_view text = graph.edgeText(edge);
  int64_t slot = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), slot);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(slot)
                                                                  : std::nullopt;
}

bool isNativeContext(const HeapGraph& graph, Node node) {
  return graph.nodeType[node] == NodeType::kHidden &&
         graph.name(node).starts_with("system / NativeContext");
}

bool isStorage(const HeapGraph& graph, Node node) {
  const NodeType type = graph.nodeType[node];
  if (type == NodeType::kNative) return graph.name(node).starts_with("system / ");
  return type == NodeType::kArray || (type == NodeType::kHidden && !isNativeContext(graph, node));
}

bool isScope(const HeapGraph& graph, Node node) {
  return graph.nodeType[node] == NodeType::kObject &&
         graph.name(node).starts_with("system / Context");
}

bool isGlobal(const HeapGraph& graph, Node node) {
  if (graph.nodeType[node] != NodeType::kObject) return false;
  const std::string_view name = graph.name(node);
  return name == "global" || name.starts_with("global ") || name.starts_with("Window ") ||
         name.starts_with("Object / ") || name.ends_with("(global*)");
}

uint64_t hashText(std::string_view text) { return std::hash<std::string_view>()(text); }

uint64_t mixHashes(uint64_t a, uint64_t b) {
  const uint64_t mixed = (a ^ (a >> 31U)) * 0x9E3779B97F4A7C15 + b + 1;
  return (mixed ^ (mixed >> 29U)) * 0xBF58476D1CE4E5B9;
}

uint64_t hashKind(const HeapGraph& graph, Node node) {
  const NodeType type = graph.nodeType[node];
  if (isScope(graph, node)) return hashText("scope");
  if (type == NodeType::kObject || type == NodeType::kNative || type == NodeType::kSynthetic)
    return hashText(graph.name(node));
  return static_cast<uint64_t>(isText(type) ? NodeType::kString : type) + 1;
}

uint64_t hashLink(const Link& link) {
  return link.kind == Link::Kind::kEntry ? kEntryHash : hashText(link.name);
}

}  // namespace heapline

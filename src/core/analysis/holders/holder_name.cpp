#include "core/analysis/holders/holder_name.h"

#include <algorithm>
#include <optional>

#include "core/base/text.h"

namespace heapline {
namespace {

using Segment = HolderName::Segment;
using Kind = Segment::Kind;

constexpr size_t kMaxSegments = 5;
constexpr size_t kMaxNameBytes = 60;

// The key in the slot before a Map's value, if that is a short text.
Segment segmentOfMapValue(const HeapPaths& paths, Node value) {
  const HeapGraph& graph = paths.graph;
  const Edge edge = paths.tree.via[value];
  if (edge == graph.firstEdge[paths.tree.parent[value]]) return {Kind::kMapValue};
  const Node key = graph.edgeTarget[edge - 1];
  const auto slot = slotNumberOf(graph, edge);
  const bool isNamed = slot && slotNumberOf(graph, edge - 1) == *slot - 1 &&
                       graph.nodeType[key] == NodeType::kString && graph.name(key) != kHiddenKey &&
                       graph.name(key).size() <= kMaxNameBytes;
  return isNamed ? Segment{Kind::kMapValue, std::string(graph.name(key)), true}
                 : Segment{Kind::kMapValue};
}

// Named after the variable or the field that has the WeakMap.
Segment segmentOfWeakMapValue(const HeapPaths& paths, const WeakMapPairs::Pair& pair) {
  Node node = pair.table == kNone ? kRoot : paths.ownerOf(pair.table);
  if (node != kRoot && isStorage(paths.graph, paths.tree.parent[node]) &&
      !paths.linkInto(node).isInCode())
    node = paths.tree.parent[node];
  const Link link = paths.linkInto(node);
  return {Kind::kWeakMapValue, link.isInCode() ? segmentOfProperty(link).name : ""};
}

// What leads from an object's owner to it, or nothing if code has no word for that.
std::optional<Segment> segmentInto(const HeapPaths& paths, Node node, bool isOneOfMany) {
  const Link link = paths.linkInto(node);
  const Edge edge = paths.tree.via[node];
  if (link.kind == Link::Kind::kProperty) return segmentOfProperty(link);
  if (link.kind != Link::Kind::kEntry) {
    if (link.name != "buffer") return std::nullopt;
    return Segment{Kind::kProperty, "buffer"};
  }
  const Node owner = paths.ownerOf(paths.tree.parent[node]);
  if (paths.graph.nodeType[owner] != NodeType::kObject ||
      paths.heap.weakMapPairs.find(edge) != nullptr)
    return std::nullopt;
  const bool isElement = paths.graph.edgeType[edge] == EdgeType::kElement;
  if (isElement || !link.name.empty()) {
    if (isOneOfMany) return Segment{Kind::kAnyEntry};
    if (!isElement) return segmentOfProperty(link);
    if (paths.graph.edgeName[edge] == kHiddenIndex) return Segment{Kind::kWithheld};
    return Segment{Kind::kIndex, paths.graph.edgeLabel(edge)};
  }
  if (paths.graph.internalTarget(owner, "table") == kNone) return std::nullopt;
  if (paths.graph.name(owner).ends_with("Set")) return Segment{Kind::kAnyEntry};
  return isOneOfMany ? Segment{Kind::kMapValue} : segmentOfMapValue(paths, node);
}

void startAtObject(HolderName& name, const HeapPaths& paths, Node node) {
  constexpr std::string_view kOfNode = "Node / ";
  if (isGlobal(paths.graph, node)) {
    name.root = HolderName::Root::kGlobal;
  } else if (isText(paths.graph.nodeType[node])) {
    name.root = HolderName::Root::kString;
  } else {
    name.rootName = shorten(paths.heap.nameOf(node), kMaxNameBytes);
    if (name.rootName.starts_with(kOfNode)) name.rootName.erase(0, kOfNode.size());
  }
}

// Node links the timers of one duration into a ring, and it is the ring that holds them.
bool isLinkOfTimers(const Segment& segment) {
  return segment.kind == Kind::kProperty &&
         (segment.name == "_idleNext" || segment.name == "_idlePrev");
}

}  // namespace

Segment segmentOfProperty(const Link& link) {
  constexpr std::string_view kSymbol = "<symbol ";
  const bool isKey = link.kind == Link::Kind::kEntry;
  if (link.name == kHiddenKey) return {Kind::kWithheld};
  if (!link.name.starts_with(kSymbol))
    return {Kind::kProperty, shorten(link.name, kMaxNameBytes), isKey};
  const auto description = link.name.substr(kSymbol.size(), link.name.size() - kSymbol.size() - 1);
  // V8 keeps a private field under a symbol.
  return {description.starts_with('#') ? Kind::kProperty : Kind::kSymbol,
          shorten(description, kMaxNameBytes), isKey};
}

HolderName nameHolder(const HeapPaths& paths, Node node, bool isOneOfMany) {
  HolderName name;
  name.container = paths.heap.classes.nameOf(node);
  // Backwards, up to the nearest variable.
  for (size_t steps = 0; node != kRoot; node = paths.tree.parent[node]) {
    const Link link = paths.linkInto(node);
    if (link.kind == Link::Kind::kVariable && link.name != "this") {
      name.root = HolderName::Root::kVariable;
      name.rootName = shorten(link.name, kMaxNameBytes);
      break;
    }
    if (isStorage(paths.graph, node) || isScope(paths.graph, node)) continue;
    const Node parent = paths.tree.parent[node];
    const bool isBehindCell = paths.graph.nodeType[parent] == NodeType::kHidden &&
                              paths.linkInto(parent).kind == Link::Kind::kVariable;
    // A part of a concatenated string goes by the name of the whole.
    if (isBehindCell || isText(paths.graph.nodeType[parent])) continue;
    const Edge via = paths.tree.via[node];
    const auto* pair = via == kNone ? nullptr : paths.heap.weakMapPairs.find(via);
    if (pair != nullptr && steps++ < kMaxSegments) {
      name.segments.push_back(parent == pair->table ? Segment{Kind::kMapValue}
                                                    : segmentOfWeakMapValue(paths, *pair));
      continue;
    }
    const auto segment = segmentInto(paths, node, isOneOfMany);
    if (!segment || steps++ >= kMaxSegments || isGlobal(paths.graph, node)) break;
    if (!isLinkOfTimers(*segment)) name.segments.push_back(*segment);
  }
  if (name.root != HolderName::Root::kVariable) startAtObject(name, paths, node);
  std::reverse(name.segments.begin(), name.segments.end());
  return name;
}

}  // namespace heapline

#include "core/analysis/paths/variables.h"

#include "core/analysis/paths/links.h"

namespace heapline {
namespace {

constexpr size_t kMaxNeighbours = 24;
constexpr uint32_t kMaxScopesOut = 6;

std::optional<VariableHint> hintAtExport(const Heap& heap, Node module) {
  const HeapGraph& graph = heap.graph;
  for (const Edge edge : graph.edges(module)) {
    const Node part = graph.edgeTarget[edge];
    const Node ofGenerator = graph.internalTarget(part, "function");
    const Script script = scriptOfFunction(graph, ofGenerator == kNone ? part : ofGenerator);
    if (!script.file.empty()) return VariableHint{{{}, script.file}, 0, {}, true};
    // A census has the location of the module's generator, and not what leads on from it.
    if (const auto origin = heap.scripts().originOf(part))
      return VariableHint{{{}, origin->file}, 0, {}, true};
  }
  return std::nullopt;
}

struct Viewer {
  Node closure = kNone;
  uint32_t scopesOut = 0;
};

Viewer findViewer(const HeapGraph& graph, const PathTree& tree, Node scope) {
  Viewer viewer{tree.parent[scope], 0};
  for (Node at = scope; at != kRoot && graph.edgeText(tree.via[at]) == "previous";) {
    at = viewer.closure;
    viewer = {tree.parent[at], viewer.scopesOut + 1};
  }
  if (graph.nodeType[viewer.closure] == NodeType::kClosure) return viewer;
  for (const Location& located : graph.locations) {
    if (graph.nodeType[located.node] != NodeType::kClosure) continue;
    Node at = graph.internalTarget(located.node, "context");
    for (uint32_t out = 0; at != kNone && out < kMaxScopesOut; out++) {
      if (at == scope) return {located.node, out};
      at = graph.internalTarget(at, "previous");
    }
  }
  return {};
}

}  // namespace

std::optional<VariableHint> hintAtVariable(const Heap& heap, const PathTree& tree, Node node) {
  const HeapGraph& graph = heap.graph;
  const Node scope = tree.parent[node];
  if (scope == kRoot) return std::nullopt;
  if (!isScope(graph, scope)) return hintAtExport(heap, tree.parent[scope]);
  Viewer viewer = findViewer(graph, tree, scope);
  // An ES module's own scope hangs from the generator that ran its body.
  if (viewer.closure == kNone && graph.name(tree.parent[scope]) == "Generator")
    viewer.closure = tree.parent[scope];
  const auto origin =
      viewer.closure == kNone ? std::nullopt : heap.scripts().originOf(viewer.closure);
  if (!origin) return std::nullopt;
  VariableHint hint{*origin, viewer.scopesOut, {}, false, graph.nodeId[viewer.closure]};
  for (const Edge edge : graph.edges(scope)) {
    if (graph.edgeType[edge] == EdgeType::kContext && hint.neighbours.size() < kMaxNeighbours)
      hint.neighbours.emplace_back(graph.edgeText(edge));
  }
  return hint;
}

}  // namespace heapline

#include "core/analysis/paths/places.h"

#include <unordered_map>

namespace heapline {
namespace {

constexpr int kMaxLoopLength = 24;

// Folds recursive structures: returns the place above that a step from `from` comes back to, or
// kNone. Unless a step directly repeats itself, two steps in a row have to match, since a single
// one such as `context` can recur by chance. Two steps that have no name in the code, such as to an
// array's closure and on to its scope, can recur by chance too. So such a pair does not lead back
// past a step that has a name.
PlaceId findLoop(const std::vector<Place>& places, PlaceId from, uint64_t step) {
  if (places[from].step == step && !places[from].isEntry) return from;
  bool hasPassedName = false;
  PlaceId at = from;
  for (int length = 0; length < kMaxLoopLength && places[at].parent != kNone;
       length++, at = places[at].parent) {
    hasPassedName |= places[at].isInCode;
    if (places[at].step == step && places[places[at].parent].step == places[from].step &&
        (!hasPassedName || places[at].isInCode || places[from].isInCode))
      return at;
  }
  return kNone;
}

// The id of the scope's ScopeInfo. A census has none of those, so there it is the position of the
// function that leads to the scope.
uint64_t identityOfScope(const HeapPaths& paths, Node scope) {
  const HeapGraph& graph = paths.graph;
  if (!graph.isCensus()) {
    const Node description = graph.internalTarget(scope, "scope_info");
    return description == kNone ? 0 : graph.nodeId[description];
  }
  while (isScope(graph, scope)) scope = paths.tree.parent[scope];
  const Location* at = graph.location(scope);
  return at == nullptr ? 0 : mixHashes(mixHashes(at->scriptId, at->line), at->column);
}

uint64_t originOfVariable(const HeapPaths& paths, Node value) {
  const HeapGraph& graph = paths.graph;
  Node scope = paths.tree.parent[value];
  if (!isScope(graph, scope)) {
    const auto ofExport = hintAtVariable(paths.heap, paths.tree, value);
    return ofExport ? hashText(ofExport->seenFrom.file) : 0;
  }
  while (isScope(graph, scope)) scope = paths.tree.parent[scope];
  const Location* at = graph.location(scope);
  if (at == nullptr) return 0;
  const auto& scripts = paths.heap.scripts().byId();
  const auto script = scripts.find(at->scriptId);
  return mixHashes(mixHashes(script == scripts.end() ? 0 : hashText(script->second.file), at->line),
                   at->column);
}

}  // namespace

Places::Places(const HeapPaths& paths, const Progress& progress, Keys keys)
    : all(1), ofNode(paths.graph.nodeCount()) {
  std::unordered_map<uint64_t, PlaceId> byKey;
  size_t done = 0;
  for (const Node node : paths.tree.order) {
    progress.poll(done++);
    if (node == kRoot) continue;
    PlaceId place = ofNode[paths.tree.parent[node]];
    const Link link = paths.linkInto(node);
    if (link.isInCode() || !isStorage(paths.graph, node)) {
      uint64_t step = mixHashes(hashLink(link), hashKind(paths.graph, node));
      // Or an array on the stack and the arrays in it would pass for a chain.
      if (paths.graph.nodeType[paths.tree.parent[node]] == NodeType::kSynthetic) step = ~step;
      if (keys == Keys::kOfThisProcess && link.kind == Link::Kind::kVariable &&
          link.name.size() <= 2)
        step = mixHashes(step, identityOfScope(paths, paths.tree.parent[node]));
      if (keys == Keys::kOfThisBuild && link.kind == Link::Kind::kVariable)
        step = mixHashes(step, originOfVariable(paths, node));
      const auto [entry, isNew] = byKey.try_emplace(mixHashes(all[place].key, step));
      if (isNew) entry->second = findLoop(all, place, step);
      if (isNew && entry->second != kNone) all[entry->second].isChain = true;
      if (entry->second == kNone) {
        entry->second = static_cast<PlaceId>(all.size());
        // A variable's value can sit behind a cell, which is no container.
        const bool isEntry =
            link.kind == Link::Kind::kEntry &&
            paths.graph.nodeType[paths.tree.parent[node]] != NodeType::kSynthetic &&
            !paths.graph.name(paths.tree.parent[node]).ends_with("Cell");
        all.push_back({entry->first, step, place, node, isEntry, link.isInCode()});
      }
      place = entry->second;
      all[place].count++;
    }
    ofNode[node] = place;
    all[place].bytes += paths.graph.nodeBytes[node];
  }
}

}  // namespace heapline

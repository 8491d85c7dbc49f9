#include "core/analysis/inspect/keepers.h"

#include <unordered_map>

#include "core/analysis/holders/snapshot_cutter.h"

namespace heapline {
namespace {

constexpr int kMaxNamedSteps = 8;
constexpr int kMaxStepsWithin = 16;

template <typename Visit>
void forEachEdgeInto(const HeapPaths& paths, const std::vector<bool>& isWanted, Visit visit) {
  const HeapGraph& graph = paths.graph;
  for (const Node source : graph.nodes()) {
    for (const Edge edge : graph.edges(source)) {
      if (isWanted[graph.edgeTarget[edge]] && graph.edgeType[edge] != EdgeType::kWeak)
        visit(source, edge);
    }
  }
}

// Equal for the objects that have the same name, but for keys and indexes.
uint64_t signOfPlace(const HeapPaths& paths, Node node) {
  uint64_t sign = hashKind(paths.graph, node);
  for (int step = 0; step < kMaxNamedSteps && node != kRoot;
       step++, node = paths.tree.parent[node]) {
    const Link link = paths.linkInto(node);
    sign = mixHashes(sign, hashLink(link));
    if (link.kind == Link::Kind::kVariable) break;
  }
  return sign;
}

bool isWithin(const Heap& heap, Node node, Node outer) {
  for (int step = 0; step < kMaxStepsWithin && node != kRoot; step++) {
    if (node == outer) return true;
    node = heap.dominators.parent[node];
  }
  return false;
}

bool isOfProperties(const HeapPaths& paths, Node storage, Node owner) {
  while (paths.tree.parent[storage] != owner) storage = paths.tree.parent[storage];
  return paths.linkInto(storage).name == "properties";
}

// The items of one owner. It refers to each from its storage too, which may be a cell in a table.
void addReferencesFrom(const Heap& heap, std::span<const Selected> items,
                       std::vector<bool>& isWanted, Cut& cut) {
  const HeapGraph& graph = heap.graph;
  const auto mark = [&](bool isSet) {
    for (const Selected& item : items) {
      if (item.value.node != kNone) isWanted[item.value.node] = isSet;
      if (item.isEntry && item.key.object() != kNone) isWanted[item.key.object()] = isSet;
    }
  };
  mark(true);
  constexpr int kMaxStorageDepth = 2;
  for (std::vector<std::pair<Node, int>> open{{items[0].owner, 0}}; !open.empty();) {
    const auto [source, depth] = open.back();
    open.pop_back();
    for (const Edge edge : graph.edges(source)) {
      const Node target = graph.edgeTarget[edge];
      if (isWanted[target]) {
        cut.references.push_back({source, target});
        // A WeakMap's value can hang from its table in the tree, or from its key.
        if (const auto* pair = heap.weakMapPairs.find(edge);
            pair != nullptr && pair->table != kNone)
          cut.references.push_back({pair->table, target});
      } else if (depth < kMaxStorageDepth && isStorage(graph, target) &&
                 graph.edges(target).size() > 0) {
        open.emplace_back(target, depth + 1);
      }
    }
  }
  mark(false);
}

}  // namespace

std::vector<Keeper> findKeepers(const HeapPaths& paths, const Selection& selection) {
  const HeapGraph& graph = paths.graph;
  std::vector<bool> isSelected(graph.nodeCount());
  for (const Selected& item : selection.items) {
    if (item.value.node != kNone) isSelected[item.value.node] = true;
  }
  std::vector<Keeper> keepers;
  std::unordered_map<uint64_t, uint32_t> positions;
  std::vector<std::pair<uint32_t, Node>> kept;
  std::pair<Node, uint64_t> latest{kNone, 0};
  forEachEdgeInto(paths, isSelected, [&](Node source, Edge edge) {
    const Node target = graph.edgeTarget[edge];
    const bool isOnPath = paths.tree.via[target] == edge;
    if (!isOnPath &&
        (paths.tree.rank[source] >= PathRank::kInternal ||
         paths.heap.weakMapPairs.isFromTable(source, edge) || isWithin(paths.heap, source, target)))
      return;
    const Node owner = paths.ownerOf(source);
    Link link = describeLink(graph, source, edge);
    if (source != owner && paths.linkInto(source).isInCode()) {
      link = paths.linkInto(source);
    } else if (source != owner && !isOnPath && isOfProperties(paths, source, owner)) {
      return;  // The owner has an edge of its own for each property.
    }
    if (latest.first != owner) latest = {owner, signOfPlace(paths, owner)};
    const uint64_t sign = link.kind == Link::Kind::kVariable ? 0 : latest.second;
    const auto [known, isNew] =
        positions.try_emplace(mixHashes(sign, hashLink(link)), keepers.size());
    if (isNew) keepers.push_back({owner, link, target});
    keepers[known->second].isOneOfMany |= keepers[known->second].owner != owner;
    kept.emplace_back(known->second, target);
  });
  std::ranges::stable_sort(kept, {}, [](const auto& one) { return one.first; });
  Column<uint32_t> countedFor(graph.nodeCount());
  for (const auto& [keeper, target] : kept)
    keepers[keeper].count += std::exchange(countedFor[target], keeper + 1) != keeper + 1 ? 1 : 0;
  std::ranges::stable_sort(keepers, std::greater(), &Keeper::count);
  return keepers;
}

HolderName nameKeeper(const HeapPaths& paths, const Keeper& keeper) {
  if (keeper.link.kind == Link::Kind::kVariable)
    return {HolderName::Root::kVariable, std::string(keeper.link.name), {}, {}};
  HolderName name = nameHolder(paths, keeper.owner, keeper.isOneOfMany);
  if (keeper.link.kind == Link::Kind::kProperty)
    name.segments.push_back(segmentOfProperty(keeper.link));
  return name;
}

// A variable's original name is found by the step into its value.
std::vector<Step> pathOfKeeper(const HeapPaths& paths, const Keeper& keeper) {
  const bool leadsOn = keeper.link.kind == Link::Kind::kVariable &&
                       paths.ownerOf(paths.tree.parent[keeper.example]) == keeper.owner;
  return foldedPath(paths, leadsOn ? keeper.example : keeper.owner);
}

std::vector<uint64_t> bytesFreedWithout(const HeapPaths& paths,
                                        std::span<const Selection* const> selections) {
  std::vector<Cut> cuts;
  std::vector<bool> isWanted(paths.graph.nodeCount());
  for (const Selection* selection : selections) {
    Cut& cut = cuts.emplace_back();
    std::vector<bool> hasNoOwner;
    for (auto first = selection->items.begin(); first != selection->items.end();) {
      const auto end = std::find_if(first, selection->items.end(), [&](const Selected& item) {
        return item.owner != first->owner;
      });
      if (first->owner != kNone) addReferencesFrom(paths.heap, {first, end}, isWanted, cut);
      for (; first != end; ++first) {
        if (first->owner != kNone || first->value.node == kNone) continue;
        hasNoOwner.resize(paths.graph.nodeCount());
        hasNoOwner[first->value.node] = true;
      }
    }
    if (hasNoOwner.empty()) continue;
    forEachEdgeInto(paths, hasNoOwner, [&](Node source, Edge edge) {
      cut.references.push_back({source, paths.graph.edgeTarget[edge]});
    });
  }
  return snapshotCutter(paths)(cuts, {});
}

}  // namespace heapline

#include "core/analysis/waste/sliced_strings.h"

#include "core/analysis/waste/policy.h"
#include "core/analysis/waste/tally.h"
#include "core/analysis/waste/v8_names.h"

namespace heapline::waste {
namespace {

// kNone unless the node is a slice that the program could replace by a copy.
Node parentOfSlice(const Search& search, Node node) {
  return search.graph.nodeType[node] == NodeType::kSlicedString && search.isInUse(node)
             ? search.graph.internalTarget(node, names::kSliceParent)
             : kNone;
}

bool keepsStringsAlive(const Search& search, Node node) {
  const bool onlyLists = search.graph.nodeType[node] == NodeType::kSynthetic &&
                         (search.graph.name(node) == names::kExternalStrings ||
                          search.graph.name(node) == names::kStackRoots);
  return search.paths.tree.rank[node] != PathRank::kUnreached && !onlyLists;
}

// For each string, how many slices it has. 0 if anything else holds it too.
Column<uint32_t> countSlices(const Search& search) {
  const HeapGraph& graph = search.graph;
  Column<uint32_t> slices(graph.nodeCount());
  for (const Node node : graph.nodes()) {
    search.progress.poll(node);
    if (const Node parent = parentOfSlice(search, node); parent != kNone) slices[parent]++;
  }
  for (const Node node : graph.nodes()) {
    search.progress.poll(node);
    if (!keepsStringsAlive(search, node) || parentOfSlice(search, node) != kNone) continue;
    for (const Edge edge : graph.edges(node)) {
      uint32_t& count = slices[graph.edgeTarget[edge]];
      if (count != 0 && graph.edgeType[edge] != EdgeType::kWeak) count = 0;
    }
  }
  return slices;
}

bool looksMostlyUnused(uint64_t bytes, uint32_t slices) {
  const uint64_t bytesForEach =
      slices <= kFewSlices ? kMinBytesForEachOfFewSlices : kMinBytesForEachOfManySlices;
  return slices > 0 && bytes >= slices * bytesForEach;
}

}  // namespace

std::vector<Waste> findSlicedStrings(const Search& search) {
  const Column<uint32_t> slices = countSlices(search);
  Tally tally(search, Waste::Cause::kSlices, Waste::Accuracy::kAtMost);
  for (const Node node : search.graph.nodes()) {
    search.progress.poll(node);
    const Node parent = parentOfSlice(search, node);
    if (parent == kNone || !looksMostlyUnused(search.graph.nodeBytes[parent], slices[parent]))
      continue;
    // The parent counts once, with the slice that its path goes through.
    const Node first = search.paths.tree.parent[parent];
    if (node == first) {
      tally.add({.node = parent, .bytes = search.graph.nodeBytes[parent]});
    } else {
      tally.addOtherHolder(parent, node);
    }
  }
  std::vector<Waste> rows;
  tally.appendRows(rows);
  return rows;
}

}  // namespace heapline::waste

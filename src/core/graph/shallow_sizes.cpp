#include "core/graph/shallow_sizes.h"

#include <vector>

#include "core/graph/edge_rules.h"

namespace heapline {
namespace {

constexpr Node kUnowned = kNone;
constexpr Node kShared = kNone - 1;

bool canCountAsPartOfOwner(const HeapGraph& graph, Node node) {
  const NodeType type = graph.nodeType[node];
  return type == NodeType::kHidden || type == NodeType::kArray ||
         (type == NodeType::kNative && graph.name(node) == "system / ExternalStringData");
}

// An ordinary object owns itself. A piece of storage changes its owner at most twice: to the first
// object that reaches it, and to kShared.
Column<Node> findOwners(const HeapGraph& graph, const Progress& progress) {
  Column<Node> owners(graph.nodeCount());
  Column<uint8_t> movable(graph.nodeCount());  // A quarter of the size, so it stays in the cache.
  for (const Node node : graph.nodes()) {
    movable[node] = canCountAsPartOfOwner(graph, node) ? 1 : 0;
    owners[node] = movable[node] != 0 ? kUnowned : node;
  }
  std::vector<Node> pending;
  for (const Node start : graph.nodes()) {
    progress.poll(start);
    if (movable[start] != 0) continue;
    for (pending.push_back(start); !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      const Node owner = owners[node];
      for (const Edge edge : graph.edges(node)) {
        const Node target = graph.edgeTarget[edge];
        if (movable[target] == 0 || graph.edgeType[edge] == EdgeType::kWeak) continue;
        if (owners[target] == owner || owners[target] == kShared) continue;
        owners[target] = owners[target] == kUnowned ? owner : kShared;
        pending.push_back(target);
      }
    }
  }
  return owners;
}

}  // namespace

SizeColumn computeShallowSizes(const HeapGraph& graph, const Progress& progress) {
  SizeColumn sizes = graph.nodeBytes.clone();
  // A snapshot that exposes V8's internals has no user roots, and is meant to show storage apart.
  if (!hasUserRoots(graph)) return sizes;
  const Column<Node> owners = findOwners(graph, progress);
  for (const Node node : graph.nodes()) {
    const Node owner = owners[node];
    if (owner == node || owner >= kShared || owner == kRoot ||
        graph.nodeType[owner] == NodeType::kSynthetic)
      continue;
    sizes.set(owner, sizes[owner] + sizes[node]);
    sizes.set(node, 0);
  }
  return sizes;
}

}  // namespace heapline

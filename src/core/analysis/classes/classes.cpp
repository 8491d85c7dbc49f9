#include "core/analysis/classes/classes.h"

#include <algorithm>
#include <unordered_set>

#include "core/analysis/allocations/allocations.h"
#include "core/base/text.h"

namespace heapline {
namespace {

struct Subtree {
  Node node;
  uint32_t size;
};

// Lists the dominator tree depth first, so that each subtree is one stretch of the list. It needs
// no lists of children: a node's position follows from the sizes of the subtrees before it.
Column<Subtree> layOut(const DominatorTree& tree) {
  const size_t count = tree.order.size();
  Column<uint32_t> slots(count);  // A node's descendants, and later where its next child goes.
  for (size_t at = count; at-- > 1;)
    slots[tree.parent[tree.order[at]]] += slots[tree.order[at]] + 1;
  Column<Subtree> subtrees(count);
  for (const Node node : tree.order) {
    const uint32_t size = slots[node] + 1;
    const uint32_t place =
        node == kRoot ? 0
                      : std::exchange(slots[tree.parent[node]], slots[tree.parent[node]] + size);
    subtrees[place] = {node, size};
    slots[node] = place + 1;
  }
  return subtrees;
}

// By call: whether its allocations are one of the functions', directly or by being charged to it.
std::vector<bool> callsOf(const HeapGraph& graph, const std::vector<uint32_t>& frames) {
  const std::vector<uint32_t> charged = chargedFrames(graph, {});
  const std::unordered_set<uint32_t> wanted(frames.begin(), frames.end());
  std::vector<bool> isWanted(charged.size());
  for (size_t call = 0; call < charged.size(); call++) {
    isWanted[call] =
        wanted.contains(charged[call]) || wanted.contains(graph.traces.calls[call].frame);
  }
  return isWanted;
}

ClassId classWithKey(const ClassIndex& index, const std::string& key) {
  for (ClassId id = 0; id < index.classes.size(); id++) {
    if (index.classes[id].key == key) return id;
  }
  throw Error("NO_SUCH_CLASS", "This heap has no class with the key " + quote(key) +
                                   ". Pass the `key` of a row from classes(), not its name.");
}

}  // namespace

std::vector<ClassTotal> totalByClass(const Heap& heap, const BirthFilter& filter,
                                     const Progress& progress) {
  std::vector<ClassTotal> totals(heap.classes.classes.size());
  std::vector<uint32_t> coveredUntil(totals.size());
  const Column<Subtree> subtrees = layOut(heap.dominators);
  for (uint32_t place = 0; place < subtrees.size(); place++) {
    progress.poll(place);
    const auto [node, size] = subtrees[place];
    const uint64_t bytes = heap.shallowBytes[node];
    if (bytes == 0 || !filter.accepts(node)) continue;
    const ClassId id = heap.classes.ofNode[node];
    ClassTotal& total = totals[id];
    total.id = id;
    total.example = node;
    total.distance =
        total.count++ == 0 ? heap.distances[node] : std::min(total.distance, heap.distances[node]);
    total.selfBytes += bytes;
    if (place < coveredUntil[id]) continue;
    total.retainedBytes += heap.retainedBytes[node];
    coveredUntil[id] = place + size;
  }
  std::erase_if(totals, [](const ClassTotal& total) { return total.count == 0; });
  std::stable_sort(totals.begin(), totals.end(), [](const ClassTotal& a, const ClassTotal& b) {
    return a.retainedBytes > b.retainedBytes;
  });
  return totals;
}

void keepLargest(const Heap& heap, std::vector<Node>& nodes, size_t limit) {
  const auto kept = nodes.begin() + static_cast<ptrdiff_t>(std::min(limit, nodes.size()));
  std::partial_sort(nodes.begin(), kept, nodes.end(), [&](Node a, Node b) {
    return std::pair(heap.retainedBytes[a], b) > std::pair(heap.retainedBytes[b], a);
  });
  nodes.erase(kept, nodes.end());
}

std::vector<Node> findInstances(const Heap& heap, const InstanceQuery& query,
                                const Progress& progress) {
  const BirthFilter filter = heap.bornIn(query.range);
  const ClassId wantedClass = query.classKey ? classWithKey(heap.classes, *query.classKey) : kNone;
  const std::vector<bool> wantedCalls =
      query.frames ? callsOf(heap.graph, *query.frames) : std::vector<bool>();
  std::vector<Node> nodes;
  for (const Node node : heap.graph.nodes()) {
    progress.poll(node);
    if (wantedClass != kNone && heap.classes.ofNode[node] != wantedClass) continue;
    if (query.frames) {
      // A query by function alone also accepts objects without a shallow size. An array's storage
      // has none, since it counts for its owner, yet it may be all that the function made.
      const uint32_t call = callOf(heap.graph, node);
      if (call == kNone || !wantedCalls[call]) continue;
    }
    const bool needsSize = !query.frames || query.classKey;
    if ((!needsSize || heap.shallowBytes[node] > 0) && filter.accepts(node)) nodes.push_back(node);
  }
  keepLargest(heap, nodes, query.limit);
  return nodes;
}

}  // namespace heapline

#include "core/graph/id_index.h"

#include <bit>
#include <numeric>
#include <vector>

namespace heapline {

// Deals the nodes into buckets by the ids' high bits, and sorts each. Ids mostly rise with the
// nodes, so this reads and writes nearly in order, and most buckets arrive sorted.
IdIndex::IdIndex(const HeapGraph& graph) : ids_(graph.nodeId.begin()), nodes_(graph.nodeCount()) {
  const ObjectId maxId = *std::max_element(graph.nodeId.begin(), graph.nodeId.end());
  const auto shift = static_cast<unsigned>(std::bit_width(maxId / (graph.nodeCount() / 16 + 2)));
  std::vector<uint32_t> ends((maxId >> shift) + 2);
  for (const ObjectId id : graph.nodeId) ends[(id >> shift) + 1]++;
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (const Node node : graph.nodes()) nodes_[ends[ids_[node] >> shift]++] = node;
  const auto byId = [&](Node a, Node b) { return ids_[a] < ids_[b]; };
  Node* first = nodes_.begin();
  for (const uint32_t end : ends) {
    Node* last = nodes_.begin() + end;
    if (!std::is_sorted(first, last, byId)) std::sort(first, last, byId);
    first = last;
  }
}

Node IdIndex::find(ObjectId id) const {
  const Node* found =
      std::lower_bound(nodes_.begin(), nodes_.end(), id,
                       [&](Node node, ObjectId wanted) { return ids_[node] < wanted; });
  return found != nodes_.end() && ids_[*found] == id ? *found : kNone;
}

}  // namespace heapline

#include "core/analysis/id_match.h"

namespace heapline {
namespace {

bool isSameKind(const HeapGraph& a, Node inA, const HeapGraph& b, Node inB) {
  const NodeType type = a.nodeType[inA];
  if (type == NodeType::kString && b.nodeType[inB] == type) return a.name(inA) == b.name(inB);
  // Flattening or internalizing changes a string's type in place.
  if (isText(type)) return isText(b.nodeType[inB]);
  if (type != b.nodeType[inB]) return false;
  return (type != NodeType::kObject && type != NodeType::kNative) || a.name(inA) == b.name(inB);
}

struct IdSpan {
  ObjectId last = 0;
  uint64_t count = 0;
  // A first snapshot numbers its objects 1, 3, 5 and so on. A later one has gaps where some died.
  [[nodiscard]] bool hasGaps() const { return (last + 1) / 2 > count; }
};

IdSpan spanOf(const HeapGraph& graph) {
  IdSpan span;
  for (const ObjectId id : graph.nodeId) {
    if (isOnHeap(id)) span = {std::max(span.last, id), span.count + 1};
  }
  return span;
}

}  // namespace

IdMatch::IdMatch(const Heap& before, const Heap& after)
    : inAfter(before.graph.nodeCount(), kNone), inBefore(after.graph.nodeCount(), kNone) {
  const Column<Node>& candidates = after.ids.nodesById();
  size_t next = 0;
  for (const Node node : before.ids.nodesById()) {
    const ObjectId id = before.graph.nodeId[node];
    while (next < candidates.size() && after.graph.nodeId[candidates[next]] < id) next++;
    if (next == candidates.size()) break;
    const Node other = candidates[next];
    if (after.graph.nodeId[other] != id || !isSameKind(before.graph, node, after.graph, other))
      continue;
    inAfter[node] = other;
    inBefore[other] = node;
    next++;
  }
  inAfter[kRoot] = inBefore[kRoot] = kRoot;
}

bool shareIds(const Heap& before, const Heap& after, const IdMatch& match) {
  for (const Heap* heap : {&before, &after}) {
    if (heap->graph.notes && heap->graph.notes->isFromWalker) return false;
  }
  if (before.graph.notes && after.graph.notes)
    return before.graph.notes->idEpoch == after.graph.notes->idEpoch;

  // Two runs of one program number their start-up objects alike, so agreement alone proves little.
  const IdSpan first = spanOf(before.graph);
  const IdSpan second = spanOf(after.graph);
  const bool isForward = first.last <= second.last;
  const HeapGraph& later = isForward ? after.graph : before.graph;
  const Column<Node>& inEarlier = isForward ? match.inBefore : match.inAfter;
  const ObjectId lastShared = std::min(first.last, second.last);
  // Under shared ids, whatever has an id from the earlier capture was in it. Strings and functions
  // are the best witnesses, since their names differ from one to the next.
  uint64_t witnesses = 0;
  uint64_t strangers = 0;
  for (const Node node : later.nodes()) {
    const NodeType type = later.nodeType[node];
    if ((type != NodeType::kString && type != NodeType::kClosure) ||
        later.nodeId[node] > lastShared)
      continue;
    witnesses++;
    if (inEarlier[node] == kNone) strangers++;
  }
  if (!(isForward ? second : first).hasGaps()) return strangers == 0 && first.last == second.last;
  return strangers * 50 <= witnesses;
}

}  // namespace heapline

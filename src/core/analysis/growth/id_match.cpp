#include "core/analysis/growth/id_match.h"

#include <algorithm>

#include "core/analysis/paths/links.h"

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

// Node 20 numbers its native objects by the addresses of records that last for one capture. Such an
// id lies far beyond V8's own, and comes again only by chance.
bool isIdByChance(const HeapGraph& graph, Node node, ObjectId lastOnHeap) {
  return graph.nodeId[node] > lastOnHeap && graph.name(node).starts_with("Node / ");
}

constexpr uint32_t kClosureMark = 0, kJoinedTextMark = 1;

bool areAlike(uint32_t a, uint32_t b) { return a == b || std::min(a, b) == kJoinedTextMark; }

// A first snapshot numbers its objects 1, 3, 5 and so on. A later one has gaps where some died.
bool hasGaps(const IdSummary& ids) { return (ids.last + 1) / 2 > ids.count; }

}  // namespace

IdMatch::IdMatch(const Heap& before, const Heap& after)
    : inAfter(before.graph.nodeCount(), kNone), inBefore(after.graph.nodeCount(), kNone) {
  const Column<Node>& candidates = after.ids().nodesById();
  size_t next = 0;
  ObjectId lastOnHeap = 0;
  for (const ObjectId id : before.graph.nodeId) {
    if (isOnHeap(id)) lastOnHeap = std::max(lastOnHeap, id);
  }
  for (const Node node : before.ids().nodesById()) {
    const ObjectId id = before.graph.nodeId[node];
    while (next < candidates.size() && after.graph.nodeId[candidates[next]] < id) next++;
    if (next == candidates.size()) break;
    const Node other = candidates[next];
    if (after.graph.nodeId[other] != id || !isSameKind(before.graph, node, after.graph, other) ||
        isIdByChance(before.graph, node, lastOnHeap))
      continue;
    inAfter[node] = other;
    inBefore[other] = node;
    next++;
  }
  inAfter[kRoot] = inBefore[kRoot] = kRoot;
}

IdSummary::IdSummary(const Heap& heap) : notes(heap.graph.notes) {
  const HeapGraph& graph = heap.graph;
  for (const Node node : heap.ids().nodesById()) {
    const ObjectId id = graph.nodeId[node];
    const NodeType type = graph.nodeType[node];
    if (isOnHeap(id)) {
      last = id;
      count++;
    }
    if (type == NodeType::kString) {
      witnesses.push_back({id, static_cast<uint32_t>(hashText(graph.name(node))) | 2U});
    } else if (type == NodeType::kClosure || isText(type)) {
      witnesses.push_back({id, isText(type) ? kJoinedTextMark : kClosureMark});
    }
  }
}

bool shareIds(const IdSummary& before, const IdSummary& after) {
  for (const IdSummary* ids : {&before, &after}) {
    if (ids->notes && ids->notes->isFromWalker && !ids->notes->isTimeline) return false;
  }
  if (before.notes && after.notes) return before.notes->idEpoch == after.notes->idEpoch;

  // Two runs of one program number their start-up objects alike, so agreement alone proves little.
  // Under shared ids, whatever has an id from the earlier capture was in it.
  const IdSummary& earlier = before.last <= after.last ? before : after;
  const IdSummary& later = before.last <= after.last ? after : before;
  uint64_t witnesses = 0;
  uint64_t mismatches = 0;
  auto known = earlier.witnesses.begin();
  for (const auto [id, mark] : later.witnesses) {
    if (mark == kJoinedTextMark || id > earlier.last) continue;
    while (known != earlier.witnesses.end() && known->id < id) ++known;
    witnesses++;
    if (known == earlier.witnesses.end() || known->id != id || !areAlike(known->mark, mark))
      mismatches++;
  }
  if (!hasGaps(later)) return mismatches == 0 && earlier.last == later.last;
  return mismatches * 50 <= witnesses;
}

}  // namespace heapline

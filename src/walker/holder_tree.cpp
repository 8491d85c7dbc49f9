#include "walker/holder_tree.h"

#include "walker/heap_text.h"

namespace heapline::walker {
namespace {

uint32_t addWords(uint64_t a, uint64_t b) {
  return static_cast<uint32_t>(std::min<uint64_t>(a + b, UINT32_MAX));
}

}  // namespace

HolderTree::HolderTree(GraphView& graph, Word start)
    : graph_(graph),
      heap_(graph.heap),
      proto_(graph.names.intern("__proto__")),
      globalObject_(graph.names.intern("global_object")),
      cell_(graph.names.intern("system / Cell")),
      stores_(heap_),
      state_(heap_.live.endOfNodes(), {PathRank::kUnreached, false, false}),
      parent_(heap_.live.endOfNodes()),
      words_(heap_.live.endOfNodes()) {
  order_.reserve(heap_.live.endOfNodes());
  offerRoots(start);
  for (size_t rank = 0; rank < waiting_.size(); rank++) {
    for (auto& queue = waiting_[rank]; !queue.empty(); queue.pop_front())
      visit(queue.front(), static_cast<PathRank>(rank));
  }
  for (size_t at = order_.size(); at-- > 0;) {
    const Node node = order_[at];
    words_[parent_[node]] = addWords(words_[parent_[node]], words_[node]);
  }
  order_ = {};
}

uint64_t HolderTree::ownBytes(const Subject& subject) const {
  if (subject.type.kind != Kind::kExternalString) return subject.extent.bytes;
  const Characters characters = charactersOf(heap_, subject.object);
  const uint64_t outside = characters.length * (characters.isWide ? 2 : 1);
  return subject.extent.bytes + outside / kWordBytes * kWordBytes;
}

void HolderTree::offer(Word object, Node parent, State state, uint8_t depth) {
  const Node node = isStrong(object) ? heap_.live.nodeOf(object) : kRoot;
  if (node == kRoot || state.rank >= state_[node].rank) return;
  state_[node] = state;
  parent_[node] = parent;
  waiting_[static_cast<size_t>(state.rank)].push_back({object, depth});
}

PathRank HolderTree::rankOnStack(Word object) const {
  const Kind kind = heap_.reader.kindOf(object);
  if (kind == Kind::kContext || kind == Kind::kFunction) return PathRank::kRunningScope;
  if (isJsObject(kind) || isString(kind)) return PathRank::kTransient;
  const NodeType type = graph_.subject(object).label.nodeType;
  return type == NodeType::kCode || kind == Kind::kMap ? PathRank::kInternal
                                                       : PathRank::kRunningStorage;
}

void HolderTree::offerRoots(Word start) {
  offer(start, kRoot, {PathRank::kProgram, true, false}, 0);
  for (size_t at = 0; at < kRootGroupNames.size(); at++) {
    const auto group = static_cast<RootGroup>(at);
    const bool isCertain = group < RootGroup::kHandleScope;
    for (const Word root : heap_.roots.in(group)) {
      if (!heap_.live.has(root)) continue;
      PathRank rank = group < RootGroup::kGlobalHandles ? PathRank::kInternal : PathRank::kNative;
      if (group >= RootGroup::kMicrotasks) rank = rankOnStack(root);
      offer(root, nodeOfGroup(group), {rank, isCertain, false}, 0);
      if (isCertain && heap_.is(root, Kind::kNativeContext) &&
          heap_.is(field(root, offset::kExtension), Kind::kGlobalObject))
        offer(field(root, offset::kExtension), kRoot, {PathRank::kProgram, true, false}, 0);
    }
  }
}

PathRank HolderTree::rankOfEdge(const Subject& source, EdgeType type, uint32_t name,
                                Word target) const {
  const TypeLabel& label = graph_.labelOf(target);
  if (label.nodeType == NodeType::kCode || label.nodeType == NodeType::kShape ||
      heap_.reader.kindOf(target) == Kind::kMap || source.type.kind == Kind::kWeakMapTable)
    return PathRank::kInternal;
  if (type == EdgeType::kProperty) return name == proto_ ? PathRank::kNative : PathRank::kProgram;
  if (source.type.kind == Kind::kNativeContext)
    return type == EdgeType::kInternal && name == globalObject_ ? PathRank::kProgram
                                                                : PathRank::kNative;
  return label.name == cell_ && source.type.kind != Kind::kHashTable ? PathRank::kNative
                                                                     : PathRank::kProgram;
}

void HolderTree::visit(Visit next, PathRank rank) {
  const Word object = next.object;
  const Node node = heap_.live.nodeOf(object);
  const State own = state_[node];
  if (own.rank != rank) return;  // A better offer has taken it.
  const Subject subject = graph_.subject(object);
  const auto store = subject.type.kind == Kind::kArrayBuffer ? stores_.of(object) : std::nullopt;
  words_[node] = addWords(ownBytes(subject) / kWordBytes,
                          store && store->isNew ? store->bytes / kWordBytes : 0);
  order_.push(node);
  if (parent_[node] < kFirstHeapNode) tops.push_back(object);

  const bool isAtBottom = next.depth == kMaxDepth;
  const auto depth = static_cast<uint8_t>(next.depth + (isAtBottom ? 0 : 1));
  graph_.forEachEdge<EdgeNames::kLeftOut>(subject, [&](EdgeType type, uint32_t name, Word target) {
    if (type == EdgeType::kWeak || !isStrong(target)) return;
    const Node child = heap_.live.nodeOf(target);
    if (child == kRoot || state_[child].rank <= rank) return;
    const PathRank offered = std::max(rank, rankOfEdge(subject, type, name, target));
    if (offered == PathRank::kInternal && rank != offered) {
      if (offered < state_[child].rank) cuts.push_back({child, node});
      return offer(target, nodeOfGroup(RootGroup::kStrong), {offered, own.isCertain, false}, 0);
    }
    offer(target, own.isBeyondDepth ? parent_[node] : node, {offered, own.isCertain, isAtBottom},
          depth);
  });
}

}  // namespace heapline::walker

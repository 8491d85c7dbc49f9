#include "walker/census/holder_tree.h"

#include "walker/graph/heap_text.h"

namespace heapline::walker {

HolderTree::HolderTree(GraphView& graph, const CensusOrder& order)
    : graph_(graph),
      heap_(graph.heap),
      standsAlone_(order.standsAlone()),
      proto_(graph.names.intern("__proto__")),
      globalObject_(graph.names.intern("global_object")),
      cell_(graph.names.intern("system / Cell")),
      stores_(heap_),
      records_(heap_.live.endOfNodes()),
      parent_(heap_.live.endOfNodes()),
      isTableReached_(graph.pairs.size()) {
  offerRoots(order.start);
  for (size_t rank = 0; rank < waiting_.size(); rank++) {
    for (auto& queue = waiting_[rank]; !queue.empty(); queue.pop_front())
      visit(queue.front(), static_cast<PathRank>(rank));
  }
  addUpWords();
}

void HolderTree::setWords(Node node, uint64_t words) {
  records_[node].words = std::min<uint64_t>(words, kManyWords) & kManyWords;
  if (words >= kManyWords) manyWords_[node] = words;
}

// Adds each node's size to its parent's, deepest level first. A list of all nodes in that order
// would take half as much memory again. So only the levels with few nodes are listed, and each
// level with many gets a pass over all the records.
void HolderTree::addUpWords() {
  constexpr size_t kMostPasses = 64;
  const auto forEachReached = [&](auto use) {
    for (Node node = kFirstHeapNode; node < records_.size(); node++) {
      if (rankOf(node) != PathRank::kUnreached) use(node, records_[node].depth);
    }
  };
  std::array<size_t, kMaxDepth + 2> counts{};
  forEachReached([&](Node, size_t depth) { counts[depth]++; });
  const auto isThick = [&](size_t depth) { return counts[depth] > records_.size() / kMostPasses; };
  std::array<std::vector<Node>, kMaxDepth + 2> thin;
  forEachReached([&](Node node, size_t depth) {
    if (!isThick(depth)) thin[depth].push_back(node);
  });
  const auto addToParent = [&](Node node) {
    setWords(parent_[node], wordsFrom(parent_[node]) + wordsFrom(node));
  };
  for (size_t level = counts.size(); level-- > 0;) {
    std::ranges::for_each(thin[level], addToParent);
    if (!isThick(level)) continue;
    forEachReached([&](Node node, size_t depth) {
      if (depth == level) addToParent(node);
    });
  }
}

uint64_t HolderTree::ownBytes(const Subject& subject) const {
  // V8 flattens a concatenation when it is first read, which copies the prefix that it shared with
  // others. To make up for that, a flattened one's own header counts as a single word. Otherwise a
  // table of keys such as `user-${id}` would seem to grow just by being looked up.
  if (standsAlone_ && subject.type.kind == Kind::kConsString &&
      charactersOf(heap_, subject.object).length > 0)
    return kWordBytes;
  if (subject.type.kind != Kind::kExternalString) return subject.extent.bytes;
  const Characters characters = charactersOf(heap_, subject.object);
  const uint64_t outside = characters.length * (characters.isWide ? 2 : 1);
  return subject.extent.bytes + outside / kWordBytes * kWordBytes;
}

void HolderTree::offer(Word object, Offer offered) {
  const Node node = isStrong(object) ? heap_.live.nodeOf(object) : kRoot;
  if (node == kRoot || offered.rank >= rankOf(node)) return;
  records_[node] = {0, offered.depth & 255U, static_cast<uint32_t>(offered.rank) & 7U,
                    offered.isCertain};
  parent_[node] = offered.parent;
  // Flat strings and numbers refer to nothing, and would be much of the queue. So they are sized
  // here.
  const Kind kind = heap_.reader.kindOf(object);
  if ((kind == Kind::kSequentialString || kind == Kind::kNumber) &&
      offered.parent >= kFirstHeapNode)
    return setWords(node, heap_.reader.extentOf(object).bytes / kWordBytes);
  waiting_[static_cast<size_t>(offered.rank)].push_back(object);
}

PathRank HolderTree::rankOnStack(Word object) const {
  const Kind kind = heap_.reader.kindOf(object);
  if (kind == Kind::kContext || kind == Kind::kFunction) return PathRank::kRunningScope;
  if (isJsObject(kind))
    return rankOnStackOf(graph_.names.spell(graph_.nameOf(graph_.subject(object)).name));
  if (isString(kind)) return PathRank::kTransient;
  const NodeType type = graph_.subject(object).label.nodeType;
  return type == NodeType::kCode || kind == Kind::kMap ? PathRank::kInternal
                                                       : PathRank::kRunningStorage;
}

void HolderTree::offerRoots(Word start) {
  offer(start, {kRoot, PathRank::kProgram, true});
  for (size_t at = 0; at < kRootGroupNames.size(); at++) {
    const auto group = static_cast<RootGroup>(at);
    const bool isCertain = group < RootGroup::kHandleScope;
    for (const Word root : heap_.roots.in(group)) {
      if (!heap_.live.has(root)) continue;
      PathRank rank = group < RootGroup::kGlobalHandles ? PathRank::kInternal : PathRank::kNative;
      if (group >= RootGroup::kMicrotasks) rank = rankOnStack(root);
      offer(root, {nodeOfGroup(group), rank, isCertain});
      if (isCertain && heap_.is(root, Kind::kNativeContext) &&
          heap_.is(field(root, offset::kExtension), Kind::kGlobalObject))
        offer(field(root, offset::kExtension), {kRoot, PathRank::kProgram, true});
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

HolderTree::Offer HolderTree::offerFrom(Node source, PathRank rank) const {
  const Node parent = isBeyondDepth(source) ? parent_[source] : source;
  return {parent, rank, isCertain(source), records_[parent].depth + 1U};
}

bool HolderTree::isInManyTables(Word key) {
  if (keysOfManyTables_.contains(key)) return true;
  uint32_t tables = 0;
  graph_.pairs.forEachWithKey(key, [&](uint32_t, WeakPair) { tables++; });
  return tables >= kManyWeakMaps && keysOfManyTables_.insert(key).second;
}

// A WeakMap's value usually hangs from its key, once both the key and the table have been reached.
// Returns false for an edge that is not to be followed, because it is too early or this has done
// so.
bool HolderTree::takesPairEdge(const Subject& source, uint32_t position, PathRank rank) {
  if (source.type.kind != Kind::kWeakMapTable) return isTableReached_[position];
  isTableReached_[position] = true;
  const WeakPair pair = graph_.pairs[position];
  const Node key = heap_.live.nodeOf(pair.key());
  if (rank != PathRank::kInternal && isInManyTables(pair.key())) {
    offer(pair.value(), offerFrom(heap_.live.nodeOf(source.object), rank));
    return false;
  }
  if (rank == PathRank::kInternal || rankOf(key) > rank) return true;
  offer(pair.value(), offerFrom(key, rank));
  return false;
}

void HolderTree::visit(Word object, PathRank rank) {
  const Node node = heap_.live.nodeOf(object);
  if (rankOf(node) != rank) return;  // A better offer has taken it.
  const Subject subject = graph_.subject(object);
  const auto store = subject.type.kind == Kind::kArrayBuffer ? stores_.of(object) : std::nullopt;
  setWords(node, (ownBytes(subject) + (store && store->isNew ? store->bytes : 0)) / kWordBytes);
  if (store && store->isNew) buffers.emplace_back(node, store->bytes);
  if (parent_[node] < kFirstHeapNode) tops.push_back(object);

  graph_.forEachEdge<EdgeNames::kLeftOut>(subject, [&](EdgeType type, uint32_t name, Word target) {
    if (type == EdgeType::kWeak || !isStrong(target)) return;
    const Node child = heap_.live.nodeOf(target);
    if (child == kRoot || rankOf(child) <= rank) return;
    if (type == EdgeType::kInternal && graph_.names.isPair(name) &&
        !takesPairEdge(subject, graph_.names.positionOfPair(name), rank))
      return;
    const PathRank offered = std::max(rank, rankOfEdge(subject, type, name, target));
    if (offered == PathRank::kInternal && rank != offered) {
      if (offered < rankOf(child)) internals.push_back({child, node});
      return offer(target, {nodeOfGroup(RootGroup::kStrong), offered, isCertain(node)});
    }
    offer(target, offerFrom(node, offered));
  });
}

}  // namespace heapline::walker

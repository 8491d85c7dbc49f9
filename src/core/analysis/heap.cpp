#include "core/analysis/heap.h"

#include <future>

#include "core/base/text.h"
#include "core/graph/distances.h"
#include "core/graph/shallow_sizes.h"

namespace heapline {
namespace {

constexpr size_t kMaxNameBytes = 160;

}  // namespace

Heap::Heap(HeapGraph source, Progress& progress) : graph(std::move(source)), weakMapPairs(graph) {
  // The future's destructor waits, so the other thread never outlives these members.
  // A census is small, and may be in a forked child that can start no thread.
  auto others = std::async(graph.isCensus() ? std::launch::deferred : std::launch::async, [&] {
    distances = computeDistances(graph, weakMapPairs, progress);
    shallowBytes = computeShallowSizes(graph, progress);
    classes = buildClassIndex(graph, progress);
    if (graph.isTimeline()) backingStores = findBackingStores(graph);
    timeline = buildTimeline(graph, backingStores);
  });
  dominators = computeDominators(graph, weakMapPairs, progress);
  others.get();
  retainedBytes = computeRetainedSizes(dominators, shallowBytes);
}

const PathTree& Heap::readablePaths(Progress& progress) const {
  const std::scoped_lock lock(pathsMutex_);
  if (!paths_) paths_.emplace(graph, weakMapPairs, PathPreferences(), progress);
  return *paths_;
}

Node Heap::nodeWithId(ObjectId id) const {
  const Node node = ids().find(id);
  if (node != kNone) return node;
  throw Error("NO_SUCH_OBJECT",
              "This heap has no object @" + std::to_string(id) +
                  ". Take an id from the same file: ids differ between captures.");
}

const Column<uint64_t>& Heap::heldBytes(Progress& progress) const {
  const PathTree& tree = readablePaths(progress);
  const std::scoped_lock lock(pathsMutex_);
  if (!heldBytes_.empty()) return heldBytes_;
  heldBytes_ = Column<uint64_t>(graph.nodeCount());
  for (size_t at = tree.order.size(); at-- > 1;) {
    const Node node = tree.order[at];
    heldBytes_[node] += graph.nodeBytes[node];
    if (tree.rank[node] != PathRank::kInternal) heldBytes_[tree.parent[node]] += heldBytes_[node];
  }
  return heldBytes_;
}

std::string Heap::nameOf(Node node) const {
  const NodeType type = graph.nodeType[node];
  if (type == NodeType::kObject) return classes.nameOf(node);
  if (type == NodeType::kConsString)
    return shorten(values().textOf(node).value_or(std::string(graph.name(node))), kMaxNameBytes);
  std::string name = shorten(graph.name(node), kMaxNameBytes);
  if (!classes.isDetached.empty() && classes.isDetached[node]) return "Detached " + name;
  if (!name.empty() || isText(type)) return name;
  if (node == kRoot) return "(root)";
  return type == NodeType::kClosure ? "(anonymous)" : classes.nameOf(node);
}

}  // namespace heapline

#include "core/analysis/holders/holders.h"

namespace heapline {
namespace {

constexpr size_t kMaxDescent = 128;
constexpr size_t kMinChainLinks = 6;
constexpr uint32_t kMaxLinkFields = 64;

bool linksToItsKind(const HeapPaths& paths, Node node) {
  const HeapGraph& graph = paths.graph;
  if (graph.nodeType[node] != NodeType::kObject || graph.edges(node).size() > kMaxLinkFields)
    return false;
  for (const Edge edge : graph.edges(node)) {
    const Node target = graph.edgeTarget[edge];
    if (graph.edgeType[edge] == EdgeType::kProperty && target != node &&
        paths.heap.classes.ofNode[target] == paths.heap.classes.ofNode[node] &&
        graph.edgeText(edge) != "__proto__") {
      return true;
    }
  }
  return false;
}

}  // namespace

Slot slotOf(const HeapPaths& paths, Node node) {
  // The owner is the nearest ancestor that is not storage. If a link on the way there has a name in
  // the code, as a variable whose value is behind a cell does, that name is the field. Otherwise
  // the node is one of the owner's entries.
  Link link = isStorage(paths.graph, node) && !paths.linkInto(node).isInCode()
                  ? Link{Link::Kind::kEntry, {}}
                  : paths.linkInto(node);
  Node owner = paths.tree.parent[node];
  for (; owner != kRoot && isStorage(paths.graph, owner); owner = paths.tree.parent[owner]) {
    if (link.isInCode()) continue;
    link = paths.linkInto(owner).isInCode() ? paths.linkInto(owner) : Link{Link::Kind::kEntry, {}};
  }
  const bool isListEnd = link.isInCode() && linksToItsKind(paths, node);
  return {owner, isListEnd ? hashKind(paths.graph, node) : hashLink(link)};
}

Weights::Weights(const PathTree& tree, Column<uint64_t> own)
    : below_(std::move(own)), heaviest_(below_.size()) {
  for (size_t at = tree.order.size(); at-- > 1;) {
    const Node node = tree.order[at];
    const Node parent = tree.parent[node];
    if (below_[node] == 0) continue;
    below_[parent] += below_[node];
    if (heaviest_[parent] == kRoot || below_[node] >= below_[heaviest_[parent]])
      heaviest_[parent] = node;
  }
}

Node Weights::mainChild(Node node) const {
  const Node child = heaviestChild(node);
  return child != kNone && below_[child] >= below_[node] - below_[node] / 5 ? child : kNone;
}

Holder findHolder(const HeapPaths& paths, const Weights& weights, Node start, bool descends) {
  std::vector<Node> path = paths.tree.pathTo(start);
  if (path.empty()) return {start, false};
  const size_t startAt = path.size() - 1;
  for (Node at = weights.mainChild(start); at != kNone && path.size() - startAt < kMaxDescent;
       at = weights.mainChild(at)) {
    path.push_back(at);
  }
  for (const Repeat& repeat : findRepeats(paths, path, kMinChainLinks)) {
    // Scopes nest, but they are not a chain. A chain that ends well above `start` only leads to it.
    const bool isScopes = repeat.period == 1 && isScope(paths.graph, path[repeat.first]);
    if (isScopes || repeat.end() + 2 * repeat.period <= startAt) continue;
    const Node afterOneLink = path[repeat.first + repeat.period - 1];
    // The object before the first link is the head, unless it is the list that owns the links.
    const bool startsEarlier = repeat.first > 0 && hashKind(paths.graph, path[repeat.first - 1]) ==
                                                       hashKind(paths.graph, afterOneLink);
    return {startsEarlier ? path[repeat.first - 1] : afterOneLink, true, path[repeat.end() - 1]};
  }
  return {descends ? path.back() : start, false};
}

std::string scriptOfHolder(const HeapPaths& paths, Node node) {
  for (; node != kRoot && !isGlobal(paths.graph, node); node = paths.tree.parent[node]) {
    if (const auto origin = paths.heap.scripts().originOf(node)) return origin->file;
  }
  return {};
}

}  // namespace heapline

#include "core/analysis/holders.h"

#include <algorithm>

#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kMaxDescent = 128;
constexpr size_t kMinChainLinks = 6;
constexpr uint32_t kMaxLinkFields = 64;
constexpr size_t kMaxSpelledParts = 5;
constexpr size_t kMaxPartBytes = 60;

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

bool isIdentifier(std::string_view name) {
  const auto isPart = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '#' || c >= 0x80;
  };
  return !name.empty() && !isDigits(name.substr(0, 1)) &&
         std::all_of(name.begin(), name.end(), isPart);
}

std::string spellProperty(std::string_view name) {
  constexpr std::string_view kSymbol = "<symbol ";
  if (name.starts_with(kSymbol))
    name = name.substr(kSymbol.size(), name.size() - kSymbol.size() - 1);
  else if (!isIdentifier(name))
    return "[" + (isDigits(name) ? std::string(name) : quote(shorten(name, kMaxPartBytes))) + "]";
  else
    return "." + shorten(name, kMaxPartBytes);
  return name.starts_with('#') ? "." + std::string(name)
                               : "[Symbol(" + shorten(name, kMaxPartBytes) + ")]";
}

// What to call an object that no variable names.
std::string spellObject(const HeapPaths& paths, Node node) {
  if (isGlobal(paths.graph, node)) return "globalThis";
  const std::string name = isText(paths.graph.nodeType[node])
                               ? "(string)"
                               : shorten(paths.heap.nameOf(node), kMaxPartBytes);
  return name.starts_with("Node / ") ? name.substr(7) : name;
}

// The part that leads from an object's owner to it, or nothing if code has no word for that.
std::string spellAccess(const HeapPaths& paths, Node node, bool isOneOfMany) {
  const Link link = paths.linkInto(node);
  const Edge edge = paths.tree.via[node];
  if (link.kind == Link::Kind::kProperty) return spellProperty(link.name);
  if (link.kind != Link::Kind::kEntry) return link.name == "buffer" ? ".buffer" : "";
  const Node owner = paths.ownerOf(paths.tree.parent[node]);
  if (paths.graph.nodeType[owner] != NodeType::kObject ||
      paths.heap.weakMapPairs.find(edge) != nullptr)
    return "";
  if (paths.graph.edgeType[edge] == EdgeType::kElement)
    return isOneOfMany ? "[*]" : "[" + paths.graph.edgeLabel(edge) + "]";
  if (!link.name.empty()) return isOneOfMany ? "[*]" : spellProperty(link.name);
  if (paths.graph.internalTarget(owner, "table") == kNone) return "";
  return paths.graph.name(owner).ends_with("Set") ? "[*]" : ".get(…)";
}

}  // namespace

Slot slotOf(const HeapPaths& paths, Node node) {
  // Through storage, the link that counts is one that code names, as for a variable behind a cell.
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
    return {startsEarlier ? path[repeat.first - 1] : afterOneLink, true};
  }
  return {descends ? path.back() : start, false};
}

std::string spellHolder(const HeapPaths& paths, Node node, bool isOneOfMany) {
  std::string spelled;
  std::string opening;  // These two go around a key that leads through a WeakMap.
  std::string closing;
  // Backwards, up to the nearest variable.
  for (size_t parts = 0; node != kRoot; node = paths.tree.parent[node]) {
    const Link link = paths.linkInto(node);
    if (link.kind == Link::Kind::kVariable && link.name != "this")
      return opening.append(shorten(link.name, kMaxPartBytes)).append(spelled).append(closing);
    if (isStorage(paths.graph, node) || isScope(paths.graph, node)) continue;
    const std::string access = spellAccess(paths, node, isOneOfMany);
    const Node parent = paths.tree.parent[node];
    const bool isBehindCell = paths.graph.nodeType[parent] == NodeType::kHidden &&
                              paths.linkInto(parent).kind == Link::Kind::kVariable;
    // A part of a concatenated string goes by the name of the whole.
    if (isBehindCell || isText(paths.graph.nodeType[parent])) continue;
    if (paths.tree.via[node] != kNone &&
        paths.heap.weakMapPairs.find(paths.tree.via[node]) != nullptr &&
        parts++ < kMaxSpelledParts) {
      closing.insert(0, ")" + std::exchange(spelled, {}));
      opening += "weakMap.get(";
      continue;
    }
    if (access.empty() || parts++ >= kMaxSpelledParts || isGlobal(paths.graph, node)) break;
    // Node links the timers of one duration into a ring, and it is the ring that holds them.
    if (access != "._idleNext" && access != "._idlePrev") spelled.insert(0, access);
  }
  return opening + spellObject(paths, node) + spelled + closing;
}

std::string scriptOfHolder(const HeapPaths& paths, Node node) {
  for (; node != kRoot && !isGlobal(paths.graph, node); node = paths.tree.parent[node]) {
    if (const auto origin = paths.heap.scripts().originOf(node)) return origin->file;
  }
  return {};
}

}  // namespace heapline

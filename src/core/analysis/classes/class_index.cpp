#include "core/analysis/classes/class_index.h"

#include <array>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace heapline {
namespace {

constexpr uint8_t kAttached = 1;
constexpr uint8_t kDetached = 2;

// The browser states attachment only for DOM nodes that have a JavaScript wrapper. The native nodes
// that those refer to inherit it, and being attached wins.
std::vector<bool> findDetached(const HeapGraph& graph) {
  const auto& stated = graph.detachedness;
  if (std::find(stated.begin(), stated.end(), kDetached) == stated.end()) return {};
  std::vector<bool> detached(graph.nodeCount());
  std::vector<bool> decided(graph.nodeCount());
  for (const Node node : graph.nodes())
    decided[node] = stated[node] != 0 || graph.nodeType[node] != NodeType::kNative;
  for (const uint8_t state : {kAttached, kDetached}) {
    std::vector<Node> pending;
    for (const Node node : graph.nodes()) {
      if (stated[node] == state && graph.nodeType[node] == NodeType::kNative)
        pending.push_back(node);
    }
    while (!pending.empty()) {
      const Node node = pending.back();
      pending.pop_back();
      detached[node] = state == kDetached;
      for (const Edge edge : graph.edges(node)) {
        const Node target = graph.edgeTarget[edge];
        const EdgeType type = graph.edgeType[edge];
        if (decided[target] || type == EdgeType::kHidden || type == EdgeType::kWeak) continue;
        decided[target] = true;
        pending.push_back(target);
      }
    }
  }
  return detached;
}

// `<div class="a">` belongs to the class `<div>`.
std::string withoutAttributes(std::string name) {
  const size_t tag = name.starts_with("Detached <") ? 9 : 0;
  if (name.size() <= tag || name[tag] != '<') return name;
  const size_t space = name.find(' ', tag);
  return space == std::string::npos ? name : name.substr(0, space) + ">";
}

class IndexBuilder {
 public:
  IndexBuilder(const HeapGraph& graph, const Progress& progress)
      : graph_(graph), progress_(progress) {}

  ClassIndex build() {
    index_.isDetached = findDetached(graph_);
    index_.ofNode.extend(graph_.nodeCount());
    classifyByName();
    classifyByShape();
    classifyByLocation();
    return std::move(index_);
  }

 private:
  ClassId add(const std::string& name, std::string key) {
    // A class of the program's can have the name of one of V8's groups, such as `Function`.
    while (!keys_.insert(key).second) key += '\'';
    index_.classes.push_back({name, std::move(key)});
    return static_cast<ClassId>(index_.classes.size() - 1);
  }

  ClassId named(const std::string& name) {
    const auto [entry, isNew] = byName_.try_emplace(name);
    if (isNew) entry->second = add(name, "," + name);
    return entry->second;
  }

  void classifyByName() {
    std::vector<ClassId> ofType;
    for (const std::string& type : graph_.nodeTypeNames) {
      const std::string name = classOfType(type);
      ofType.push_back(add(name, "," + name));
    }
    // Class 0 belongs to a node type and never to a name, so here it can mean "not yet".
    Column<ClassId> ofString(graph_.strings.size());
    for (const Node node : graph_.nodes()) {
      progress_.poll(node);
      const NodeType type = graph_.nodeType[node];
      ClassId& id = index_.ofNode[node];
      if (type != NodeType::kObject && type != NodeType::kNative) {
        id = ofType[static_cast<size_t>(type)];
      } else if (!index_.isDetached.empty() && index_.isDetached[node]) {
        id = named(withoutAttributes("Detached " + std::string(graph_.name(node))));
      } else {
        ClassId& known = ofString[graph_.nodeName[node]];
        if (known == 0) known = named(withoutAttributes(std::string(graph_.name(node))));
        id = known;
      }
    }
  }

  void classifyByShape() {
    const ObjectShapes shapes = inferObjectShapes(graph_, progress_);
    std::vector<ClassId> ofShape;
    index_.shapes = shapes.shapes;
    for (const ObjectShape& shape : shapes.shapes)
      ofShape.push_back(add(shape.name, "," + shape.name));
    for (const auto [node, shape] : shapes.members) {
      if (shape != kNone) index_.ofNode[node] = ofShape[shape];
    }
  }

  void classifyByLocation() {
    std::map<std::array<uint32_t, 4>, ClassId> known;
    Node previous = kNone;
    for (const Location& at : graph_.locations) {
      if (graph_.nodeType[at.node] != NodeType::kObject ||
          std::exchange(previous, at.node) == at.node)
        continue;
      ClassId& id = index_.ofNode[at.node];
      const auto [entry, isNew] = known.try_emplace({at.scriptId, at.line, at.column, id});
      if (isNew) {
        const std::string name = index_.classes[id].name;
        entry->second = add(name, std::to_string(at.scriptId) + "," + std::to_string(at.line) +
                                      "," + std::to_string(at.column) + "," + name);
      }
      id = entry->second;
    }
  }

  const HeapGraph& graph_;
  const Progress& progress_;
  ClassIndex index_;
  std::unordered_map<std::string, ClassId> byName_;
  std::unordered_set<std::string> keys_;
};

}  // namespace

std::string classOfType(const std::string& type) {
  const std::map<std::string, std::string> special{{"hidden", "(system)"},
                                                   {"code", "(compiled code)"},
                                                   {"closure", "Function"},
                                                   {"regexp", "RegExp"}};
  return special.contains(type) ? special.at(type) : "(" + type + ")";
}

ClassIndex buildClassIndex(const HeapGraph& graph, const Progress& progress) {
  return IndexBuilder(graph, progress).build();
}

}  // namespace heapline

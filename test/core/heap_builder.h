// Builds tiny heaps by hand, so that a test shows the graph that it is about.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/analysis/heap.h"

namespace heapline {

class HeapBuilder {
 public:
  // The root and the global object are there from the start.
  static constexpr Node kGlobal = 1;
  HeapBuilder() {
    node(NodeType::kSynthetic, "", 0);
    link(kRoot, EdgeType::kShortcut, "global", object("global", 0));
  }

  // Without an id, a node gets the next odd one.
  Node node(NodeType type, const std::string& name, uint64_t bytes, ObjectId id = 0) {
    const Node added = graph_.nodeCount();
    graph_.nodeType.push(type);
    graph_.nodeName.push(intern(name));
    graph_.nodeId.push(id != 0 ? id : 2 * added + 1);
    graph_.nodeBytes.push(bytes);
    return added;
  }
  Node object(const std::string& name, uint64_t bytes, ObjectId id = 0) {
    return node(NodeType::kObject, name, bytes, id);
  }

  // These return the target, so that chains read from left to right.
  Node link(Node from, EdgeType type, const std::string& name, Node to) {
    edges_.push_back({from, type, intern(name), to});
    return to;
  }
  Node property(Node from, const std::string& name, Node to) {
    return link(from, EdgeType::kProperty, name, to);
  }
  Node internal(Node from, const std::string& name, Node to) {
    return link(from, EdgeType::kInternal, name, to);
  }
  Node element(Node from, uint32_t index, Node to) {
    edges_.push_back({from, EdgeType::kElement, index, to});
    return to;
  }

  HeapGraph& graph() { return graph_; }

  std::unique_ptr<Heap> build() {
    const auto bySource = [](const PendingEdge& a, const PendingEdge& b) {
      return a.from < b.from;
    };
    if (!std::is_sorted(edges_.begin(), edges_.end(), bySource))
      std::stable_sort(edges_.begin(), edges_.end(), bySource);
    for (const PendingEdge& edge : edges_) {
      while (graph_.firstEdge.size() <= edge.from) graph_.firstEdge.push(graph_.edgeCount());
      graph_.edgeType.push(edge.type);
      graph_.edgeName.push(edge.name);
      graph_.edgeTarget.push(edge.to);
    }
    while (graph_.firstEdge.size() <= graph_.nodeCount()) graph_.firstEdge.push(graph_.edgeCount());
    Progress progress;
    return std::make_unique<Heap>(std::move(graph_), progress);
  }

 private:
  struct PendingEdge {
    Node from;
    EdgeType type;
    uint32_t name;
    Node to;
  };

  StringId intern(const std::string& text) {
    const auto [entry, isNew] = ids_.try_emplace(text);
    if (isNew) entry->second = graph_.strings.add(text);
    return entry->second;
  }

  HeapGraph graph_;
  std::vector<PendingEdge> edges_;
  std::map<std::string, StringId> ids_;
};

constexpr Node kGlobal = HeapBuilder::kGlobal;

}  // namespace heapline

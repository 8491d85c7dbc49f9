// Makes a HeapGraph from nodes and edges that come in any order.
#pragma once

#include "core/graph/heap_graph.h"

namespace heapline {

class GraphBuilder {
 public:
  struct NewNode {
    NodeType type;
    std::string_view name;
    ObjectId id;
    uint64_t bytes;
    uint32_t call = kNone;
  };

  Node addNode(const NewNode& node);
  // A node's edges keep the order in which they were added.
  void addEdge(Node from, EdgeType type, std::string_view name, Node to);
  void addEdge(Node from, uint32_t index, Node to, EdgeType type = EdgeType::kElement);
  // In the order of the nodes.
  void addLocation(Location location) { graph_.locations.push(location); }

  // `traces` has the calls that the nodes refer to.
  HeapGraph finish(Traces traces);

 private:
  struct NewEdge {
    Node from;
    EdgeType type;
    uint32_t name;
    Node to;
  };

  StringId intern(std::string_view text);

  HeapGraph graph_;
  std::vector<NewEdge> edges_;
  std::unordered_map<std::string, StringId> strings_;
};

}  // namespace heapline

// Finds a node by its object id, in O(log nodes).
#pragma once

#include "core/graph/heap_graph.h"

namespace heapline {

class IdIndex {
 public:
  // O(nodes) for the ids that V8 gives out.
  explicit IdIndex(const HeapGraph& graph);

  // kNone if there is none.
  [[nodiscard]] Node find(ObjectId id) const;
  [[nodiscard]] const Column<Node>& nodesById() const { return nodes_; }

 private:
  const ObjectId* ids_ = nullptr;
  Column<Node> nodes_;
};

}  // namespace heapline

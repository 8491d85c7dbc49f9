// Names plain objects by their properties, `{id, name}`, as DevTools does.
//
// Each object proposes its own list. Lists that are common enough qualify, and each object then
// takes the qualifying list that covers most of its properties.
#pragma once

#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/graph/heap_graph.h"

namespace heapline {

struct ObjectShape {
  std::string name;
  std::vector<std::string> properties;
};

struct ObjectShapes {
  struct Member {
    Node node;
    uint32_t shape;  // A position in `shapes`, or kNone if the object stays an `Object`.
  };
  std::vector<ObjectShape> shapes;  // The commonest first.
  Column<Member> members;           // Every plain object, in the order of the nodes.
};

ObjectShapes inferObjectShapes(const HeapGraph& graph, const Progress& progress);

// Names the objects by another heap's shapes.
ObjectShapes applyObjectShapes(const HeapGraph& graph, const std::vector<ObjectShape>& shapes,
                               const Progress& progress);

}  // namespace heapline

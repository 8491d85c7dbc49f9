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

struct ObjectShapes {
  struct Member {
    Node node;
    uint32_t shape;  // A position in `names`, or kNone if the object stays an `Object`.
  };
  std::vector<std::string> names;
  Column<Member> members;
};

ObjectShapes inferObjectShapes(const HeapGraph& graph, const Progress& progress);

}  // namespace heapline

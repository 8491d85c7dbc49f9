// Which class each object belongs to, by DevTools' grouping.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/classes/object_shapes.h"
#include "core/base/progress.h"
#include "core/graph/heap_graph.h"

namespace heapline {

using ClassId = uint32_t;

struct ClassIndex {
  struct Class {
    std::string name;
    // DevTools' own key: "script,line,column,name" where the constructor's place is known, and
    // ",name" otherwise. Unique within a heap.
    std::string key;
  };
  std::vector<Class> classes;
  std::vector<ObjectShape> shapes;
  Column<ClassId> ofNode;
  std::vector<bool> isDetached;  // DOM nodes that left their document. Empty if there are none.

  [[nodiscard]] const std::string& nameOf(Node node) const { return classes[ofNode[node]].name; }
};

// The class of the nodes that go by their type, and not by their name.
std::string classOfType(const std::string& type);

ClassIndex buildClassIndex(const HeapGraph& graph, const Progress& progress);

}  // namespace heapline

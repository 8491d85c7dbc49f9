// The scripts that a heap's functions come from.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/graph/heap_graph.h"

namespace heapline {

struct Script {
  std::string file;
  ObjectId sourceId = 0;  // Of the string that has its text, or 0.
};

// Takes a closure, or its SharedFunctionInfo. The result's file is empty if there is no script.
Script scriptOfFunction(const HeapGraph& graph, Node function);

class ScriptIndex {
 public:
  // O(locations).
  explicit ScriptIndex(const HeapGraph& graph);

  [[nodiscard]] const std::map<uint32_t, Script>& byId() const { return byId_; }
  // Where a closure's function, or an object's constructor, starts.
  [[nodiscard]] std::optional<Frame> originOf(Node node) const;

 private:
  const HeapGraph& graph_;
  std::map<uint32_t, Script> byId_;
};

}  // namespace heapline

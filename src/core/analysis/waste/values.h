// Reads JavaScript's values from the graph, and knows how much room V8 gives them.
#pragma once

#include <string_view>

#include "core/graph/heap_graph.h"

namespace heapline::waste {

// The target of the node's property of that name, or kNone.
Node propertyOf(const HeapGraph& graph, Node node, std::string_view name);

// Whether the node is one of V8's own objects. Node 26 gives those the type `native` in a file with
// internals exposed, such as it writes near the heap limit.
inline bool isV8Object(const HeapGraph& graph, Node node) {
  return graph.nodeType[node] == NodeType::kHidden || graph.nodeType[node] == NodeType::kNative;
}

// "undefined", "null", "true" or "false". Something else, or nothing, for any other node.
std::string_view spellConstant(const HeapGraph& graph, Node node);

// The node that has a string's text. kNone for a slice, and for a concatenation that V8 has not yet
// joined: the file has no text for those.
Node flatStringOf(const HeapGraph& graph, Node string);

class Layout {
 public:
  explicit Layout(const HeapGraph& graph);

  [[nodiscard]] uint64_t slotBytes() const { return slotBytes_; }
  // How many slots an array's or a table's store has after its header.
  [[nodiscard]] uint64_t slotsIn(uint64_t storeBytes) const;
  // The size of a string whose characters take that many bytes.
  [[nodiscard]] uint64_t stringBytes(uint64_t characterBytes) const;
  // The size of a Map's table with that many entries.
  [[nodiscard]] uint64_t mapBytes(uint64_t entries) const;

  // The capacity that V8 gives to an array that has to grow to that length.
  static uint64_t grownCapacity(uint64_t length) { return length + length / 2 + 16; }

 private:
  uint64_t slotBytes_ = 8;
};

}  // namespace heapline::waste

#include "core/analysis/waste/values.h"

#include <algorithm>
#include <bit>

#include "core/analysis/waste/v8_names.h"

namespace heapline::waste {

Node propertyOf(const HeapGraph& graph, Node node, std::string_view name) {
  for (const Edge edge : graph.edges(node)) {
    if (graph.edgeType[edge] == EdgeType::kProperty && graph.edgeText(edge) == name)
      return graph.edgeTarget[edge];
  }
  return kNone;
}

std::string_view spellConstant(const HeapGraph& graph, Node node) {
  if (!isV8Object(graph, node)) return {};
  if (graph.name(node) != names::kAnyConstant) return graph.name(node);
  for (const Edge edge : graph.edges(node)) {
    const Node target = graph.edgeTarget[edge];
    if (graph.nodeType[target] == NodeType::kString) return graph.name(target);
  }
  return {};
}

Node flatStringOf(const HeapGraph& graph, Node string) {
  if (graph.nodeType[string] == NodeType::kConsString) {
    // Once joined, it has all its text in the first part.
    const Node second = graph.internalTarget(string, names::kSecondPart);
    if (second != kNone && !graph.name(second).empty()) return kNone;
    string = graph.internalTarget(string, names::kFirstPart);
  }
  if (string == kNone || graph.nodeType[string] != NodeType::kString) return kNone;
  const Node actual = graph.internalTarget(string, names::kForwardedTo);
  return actual == kNone ? string : actual;
}

// Chromium and Electron compress pointers to four bytes, and no header says so. But a function has
// at least six slots and fewer than twelve, so it is below 48 bytes only with compression.
Layout::Layout(const HeapGraph& graph) {
  constexpr uint64_t kSmallestFunctionBytes = 48;
  for (const Node node : graph.nodes()) {
    if (graph.nodeType[node] != NodeType::kClosure || graph.nodeBytes[node] == 0) continue;
    if (graph.nodeBytes[node] < kSmallestFunctionBytes) slotBytes_ = 4;
    break;
  }
}

uint64_t Layout::slotsIn(uint64_t storeBytes) const {
  constexpr uint64_t kHeaderSlots = 2;
  return std::max(storeBytes / slotBytes_, kHeaderSlots) - kHeaderSlots;
}

uint64_t Layout::stringBytes(uint64_t characterBytes) const {
  constexpr uint64_t kHashAndLengthBytes = 8;
  const uint64_t bytes = slotBytes_ + kHashAndLengthBytes + characterBytes;
  return (bytes + slotBytes_ - 1) / slotBytes_ * slotBytes_;
}

// A header, three slots for each entry, and a bucket for every two.
uint64_t Layout::mapBytes(uint64_t entries) const {
  constexpr uint64_t kHeaderSlots = 5;
  const uint64_t capacity = std::bit_ceil(std::max<uint64_t>(entries, 4));
  return (kHeaderSlots + 3 * capacity + capacity / 2) * slotBytes_;
}

}  // namespace heapline::waste

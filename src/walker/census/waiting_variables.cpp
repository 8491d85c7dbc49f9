#include "walker/census/waiting_variables.h"

#include <map>

namespace heapline::walker {

std::vector<WaitingVariable> findWaitingVariables(GraphView& graph, const HolderTree& tree) {
  constexpr size_t kMost = 8;
  constexpr uint64_t kMinBytes = 65'536;
  struct Tally : WaitingVariable {
    uint64_t values = 0;
    bool isOwner = false;  // The path to a value leads through the function.
    uint64_t weighed = 0;  // The tree does not know what hangs from a deep one.
  };
  const LiveHeap& heap = graph.heap;
  std::map<std::tuple<int, int, int, size_t>, Tally> byRegister;
  std::vector<bool> isCounted(heap.live.endOfNodes());
  const auto add = [&](Word function, Word registers) {
    const SourcePosition at = graph.positionOf(function);
    for (size_t index = 0; index < lengthOf(registers); index++) {
      const Word value = itemOf(registers, index);
      const Node node = isStrong(value) ? heap.live.nodeOf(value) : kRoot;
      if (node == kRoot || isCounted[node]) continue;
      const Kind kind = heap.reader.kindOf(value);
      if (kind == Kind::kGenerator || kind == Kind::kFunction ||
          !(isJsObject(kind) || isString(kind)))
        continue;
      isCounted[node] = true;
      Tally& tally = byRegister[{at.scriptId, at.line, at.column, index}];
      tally.values++;
      if (tree.isBeyondDepth(node)) continue;
      if (tally.weighed++ == 0) std::tie(tally.function, tally.value) = std::pair(function, value);
      tally.isOwner |= tree.parentOf(node) == heap.live.nodeOf(registers);
      tally.bytes += tree.bytesFrom(node);
    }
  };
  heap.forEach(Kind::kGenerator, [&](Word function) {
    Word registers = 0;
    graph.forEachEdge<EdgeNames::kLeftOut>(
        graph.subject(function), [&](EdgeType, uint32_t, Word part) {
          if (heap.is(part, Kind::kFixedArray) && lengthOf(part) > 0) registers = part;
        });
    if (registers != 0) add(function, registers);
  });
  std::vector<WaitingVariable> found;
  for (const auto& [key, tally] : byRegister) {
    const uint64_t bytes = tally.weighed == 0 ? 0 : tally.bytes / tally.weighed * tally.values;
    if ((tally.values > 1 || tally.isOwner) && bytes >= kMinBytes)
      found.push_back({tally.function, tally.value, bytes});
  }
  std::ranges::sort(found, std::greater(), &WaitingVariable::bytes);
  found.resize(std::min(found.size(), kMost));
  return found;
}

}  // namespace heapline::walker

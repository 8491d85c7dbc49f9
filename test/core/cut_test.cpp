#include "core/analysis/holders/cut.h"

#include <catch2/catch.hpp>
#include <random>

#include "core/analysis/holders/suspects.h"
#include "heap_builder.h"

namespace heapline {
namespace {

uint64_t reachedBytes(const HeapGraph& graph, const std::vector<Reference>& cut) {
  std::vector<bool> isReached(graph.nodeCount());
  uint64_t bytes = 0;
  for (std::vector<Node> open{kRoot}; !open.empty();) {
    const Node node = open.back();
    open.pop_back();
    if (isReached[node]) continue;
    isReached[node] = true;
    bytes += graph.nodeBytes[node];
    for (const Edge edge : graph.edges(node)) {
      if (graph.edgeType[edge] != EdgeType::kWeak &&
          std::ranges::count(cut, edge, &Reference::edge) == 0)
        open.push_back(graph.edgeTarget[edge]);
    }
  }
  return bytes;
}

uint64_t freedWithout(const Heap& heap, std::string_view property) {
  std::vector<Reference> cut;
  for (const Edge edge : heap.graph.edges(kGlobal)) {
    if (heap.graph.edgeText(edge) == property) cut.push_back({kGlobal, edge});
  }
  Progress progress;
  return bytesFreedBy({heap, heap.readablePaths(progress)}, cut);
}

}  // namespace

TEST_CASE("a cut frees what a whole new marking would not reach") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  HeapBuilder builder;
  const uint32_t count = 2 + random() % 40;
  for (uint32_t at = 0; at < count; at++) builder.object("Item", 1 + random() % 1000);
  for (uint32_t at = 0; at < 2 * count; at++)
    builder.link(kGlobal + random() % (1 + at / 2),
                 random() % 8 == 0 ? EdgeType::kWeak : EdgeType::kProperty, "field",
                 kGlobal + random() % (count + 1));
  const auto heap = builder.build();
  std::vector<Reference> cut;
  for (const Node node : heap->graph.nodes()) {
    for (const Edge edge : heap->graph.edges(node)) {
      if (node != kRoot && random() % 6 == 0) cut.push_back({node, edge});
    }
  }
  Progress progress;
  CHECK(bytesFreedBy({*heap, heap->readablePaths(progress)}, cut) ==
        reachedBytes(heap->graph, {}) - reachedBytes(heap->graph, cut));
}

TEST_CASE("a WeakMap's value goes with either its key or its table") {
  HeapBuilder builder;
  const Node key = builder.property(kGlobal, "key", builder.object("Key", 1));
  const Node map = builder.property(kGlobal, "map", builder.object("WeakMap", 10));
  const Node table = builder.internal(map, "table", builder.node(NodeType::kArray, "", 100, 901));
  const Node value = builder.object("Value", 1000);
  for (const Node end : {key, table})
    builder.internal(
        end, "1 / part of key (Key @5) -> value (Value @11) pair in WeakMap (table @901)", value);
  const auto heap = builder.build();
  CHECK(freedWithout(*heap, "key") == 1001);
  CHECK(freedWithout(*heap, "map") == 1110);
}

TEST_CASE("three holders of the same objects free them only together") {
  constexpr uint32_t kCount = 1000;
  HeapBuilder builder;
  std::vector<Node> lists;
  for (const char* name : {"first", "second", "third"})
    lists.push_back(builder.property(kGlobal, name, builder.object("Array", 16)));
  for (uint32_t at = 0; at < kCount; at++) {
    const Node item = builder.object("Item", 1000);
    for (const Node list : lists) builder.element(list, at, item);
  }
  const auto heap = builder.build();
  Progress progress;
  const auto suspects = findSuspects({*heap, heap->readablePaths(progress)}, 5, progress);
  REQUIRE(suspects.size() == 1);
  CHECK(suspects[0].entries == kCount);
  CHECK(suspects[0].freesBytes == 0);
  REQUIRE(suspects[0].sharers.size() == 2);
  CHECK(suspects[0].sharers[0].freesTogetherBytes == 0);
  CHECK(suspects[0].sharers[1].freesTogetherBytes == uint64_t{1000} * kCount);
}

}  // namespace heapline

#include "core/analysis/holders/cut.h"

#include <catch2/catch.hpp>
#include <random>

#include "core/analysis/holders/snapshot_cutter.h"
#include "core/analysis/holders/suspects.h"
#include "core/analysis/holders/trials.h"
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
      const auto isIt = [&](Reference one) {
        return one.source == node && (one.target == kNone || one.target == graph.edgeTarget[edge]);
      };
      if (graph.edgeType[edge] != EdgeType::kWeak && std::ranges::none_of(cut, isIt))
        open.push_back(graph.edgeTarget[edge]);
    }
  }
  return bytes;
}

std::vector<uint64_t> freedBy(const Heap& heap, const std::vector<Cut>& cuts) {
  Progress progress;
  return snapshotCutter({heap, heap.readablePaths(progress)})(cuts, {});
}

}  // namespace

TEST_CASE("each of several cuts frees what a whole new marking would not reach") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  HeapBuilder builder;
  const uint32_t count = 2 + random() % 40;
  for (uint32_t at = 0; at < count; at++) builder.object("Item", 1 + random() % 1000);
  for (uint32_t at = 0; at < 2 * count; at++)
    builder.link(kGlobal + random() % (1 + at / 2),
                 random() % 8 == 0 ? EdgeType::kWeak : EdgeType::kProperty, "field",
                 kGlobal + random() % (count + 1));
  const auto heap = builder.build();
  const HeapGraph& graph = heap->graph;
  std::vector<Cut> cuts(kMaxCuts);
  std::vector<uint64_t> expected;
  for (Cut& cut : cuts) {
    for (Node node = kGlobal; node < graph.nodeCount(); node++) {
      if (random() % 20 == 0) cut.references.push_back({node});
      for (const Edge edge : graph.edges(node)) {
        if (random() % 8 == 0) cut.references.push_back({node, graph.edgeTarget[edge]});
      }
    }
    expected.push_back(reachedBytes(graph, {}) - reachedBytes(graph, cut.references));
  }
  CHECK(freedBy(*heap, cuts) == expected);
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
  CHECK(freedBy(*heap, {Cut{{{kGlobal, key}}}, Cut{{{kGlobal, map}}}}) ==
        std::vector<uint64_t>{1001, 1110});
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
  const HeapPaths paths(*heap, heap->readablePaths(progress));
  const auto suspects = findSuspects({paths, progress}, 5);
  REQUIRE(suspects.size() == 1);
  CHECK(countEntries(heap->graph, suspects[0].holder.node) == kCount);
  const Claim claim{suspects[0].holder, suspects[0].bytes};
  const Trial trial = tryClaims(paths, {&claim, 1}, snapshotCutter(paths), progress).front();
  CHECK(trial.freesBytes == 0);
  REQUIRE(trial.sharers.size() == 2);
  CHECK(trial.sharers[0].freesTogetherBytes == 0);
  CHECK(trial.sharers[1].freesTogetherBytes == uint64_t{1000} * kCount);
}

}  // namespace heapline

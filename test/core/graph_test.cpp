#include <catch2/catch.hpp>
#include <random>

#include "core/graph/distances.h"
#include "heap_builder.h"

namespace heapline {
namespace {

using Adjacency = std::vector<std::vector<Node>>;

std::vector<bool> reachableWithout(const Adjacency& targets, Node removed) {
  std::vector<bool> reached(targets.size());
  std::vector<Node> pending{kRoot};
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (node == removed || reached[node]) continue;
    reached[node] = true;
    pending.insert(pending.end(), targets[node].begin(), targets[node].end());
  }
  return reached;
}

}  // namespace

TEST_CASE("on random graphs, an object retains exactly what removing it would free") {
  for (unsigned seed = 1; seed <= 400; seed++) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    const uint32_t count = 3 + below(60);
    HeapBuilder builder;
    Adjacency targets(count);
    targets[kRoot] = {kGlobal};
    const auto link = [&](Node from, Node to) {
      targets[from].push_back(builder.element(from, 0, to));
    };
    // Parents are near in half of the graphs, which makes them deep.
    for (Node node = 2; node < count; node++) {
      const uint32_t reach = seed % 2 == 0 ? std::min(node - 1, 3U) : node - 1;
      link(node - 1 - below(reach), builder.object("Thing", uint64_t{1} << (node - 2)));
    }
    for (uint32_t extra = below(2 * count); extra > 0; extra--)
      link(1 + below(count - 1), 1 + below(count - 1));
    builder.link(1 + below(count - 1), EdgeType::kWeak, "weak", 1 + below(count - 1));
    const auto heap = builder.build();

    // Sizes are distinct powers of two, so equal sums mean equal sets.
    std::vector<uint64_t> freed(count);
    for (Node removed = 0; removed < count; removed++) {
      const std::vector<bool> reached = reachableWithout(targets, removed);
      for (Node node = 2; node < count; node++)
        freed[removed] += reached[node] ? 0 : uint64_t{1} << (node - 2);
    }
    REQUIRE(std::vector<uint64_t>(heap->retainedBytes.begin(), heap->retainedBytes.end()) == freed);
  }
}

TEST_CASE("what is held only weakly hangs from the root and has no distance") {
  HeapBuilder builder;
  const Node weak = builder.link(kGlobal, EdgeType::kWeak, "target", builder.object("Weak", 10));
  const Node child = builder.property(weak, "child", builder.object("Child", 5));
  const Node cycle = builder.object("Cycle", 1);
  builder.property(builder.property(cycle, "next", builder.object("Cycle", 1)), "next", cycle);
  const auto heap = builder.build();
  CHECK(heap->dominators.parent[weak] == kRoot);
  CHECK(heap->retainedBytes[weak] == 15);
  CHECK(heap->retainedBytes[cycle] == 1);
  CHECK(heap->retainedBytes[kRoot] == 17);
  CHECK(heap->distances[child] == kUnreachable);
}

TEST_CASE("a WeakMap's value is retained by its key, at the distance of the later of the two") {
  HeapBuilder builder;
  const Node table =
      builder.internal(builder.property(kGlobal, "map", builder.object("WeakMap", 8)), "table",
                       builder.node(NodeType::kArray, "", 8, 101));
  const Node key = builder.property(kGlobal, "key", builder.object("Key", 1));
  const Node value = builder.object("Value", 100);
  const std::string pair =
      " / part of key (Key @9) -> value (Value @11) pair in WeakMap (table @101)";
  builder.internal(table, "1" + pair, value);
  builder.internal(key, "2" + pair, value);
  const auto heap = builder.build();
  CHECK(heap->retainedBytes[key] == 101);
  CHECK(heap->distances[value] == 4);
}

TEST_CASE("storage counts as part of its one owner, but not if it is shared") {
  HeapBuilder builder;
  const Node first = builder.property(kGlobal, "a", builder.object("Array", 16));
  const Node second = builder.property(kGlobal, "b", builder.object("Array", 16));
  const Node own = builder.internal(first, "elements", builder.node(NodeType::kArray, "", 100));
  const Node shared = builder.internal(first, "properties", builder.node(NodeType::kArray, "", 40));
  builder.internal(second, "properties", shared);
  const auto heap = builder.build();
  CHECK(heap->shallowBytes[first] == 116);
  CHECK(heap->shallowBytes[own] == 0);
  CHECK(heap->shallowBytes[shared] == 40);
}

TEST_CASE("sizes survive 4 GB") {
  constexpr uint64_t kLarge = uint64_t{5} << 30U;
  HeapBuilder builder;
  const Node owner = builder.property(kGlobal, "a", builder.object("Array", 16));
  builder.internal(owner, "elements", builder.node(NodeType::kArray, "", kLarge));
  builder.property(kGlobal, "b",
                   builder.node(NodeType::kNative, "system / JSArrayBufferData", kLarge));
  const auto heap = builder.build();
  CHECK(heap->shallowBytes[owner] == kLarge + 16);
  CHECK(heap->retainedBytes[kRoot] == 2 * kLarge + 16);
}

TEST_CASE("objects are found by ids in any order") {
  std::mt19937 random(7);
  HeapBuilder builder;
  std::map<ObjectId, Node> nodes;
  for (int i = 0; i < 2000; i++) {
    const auto id = static_cast<ObjectId>(random() | 4U);
    nodes[id] = builder.object("Thing", 1, id);
  }
  const auto heap = builder.build();
  for (const auto& [id, node] : nodes) REQUIRE(heap->nodeWithId(id) == node);
  CHECK_THROWS_AS(heap->nodeWithId(2), Error);
}

}  // namespace heapline

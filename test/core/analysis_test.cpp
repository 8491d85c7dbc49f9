#include <catch2/catch.hpp>

#include "core/analysis/allocations/allocations.h"
#include "core/analysis/classes/classes.h"
#include "core/analysis/growth/diff.h"
#include "core/analysis/holders/holder_name.h"
#include "core/analysis/holders/suspects.h"
#include "core/analysis/own_objects.h"
#include "heap_builder.h"

namespace heapline {
namespace {

bool isGlobalNamed(const HolderName& holder, const std::string& name) {
  return holder.root == HolderName::Root::kGlobal &&
         holder.segments ==
             std::vector<HolderName::Segment>{{HolderName::Segment::Kind::kProperty, name}};
}

std::string edgesTo(const Heap& heap, Node node) {
  Progress progress;
  std::string text;
  for (const Step& step : foldedPath({heap, heap.readablePaths(progress)}, node)) {
    text += step.edge + (step.times > 0 ? "×" + std::to_string(step.times) : "") + " ";
  }
  return text;
}

std::map<std::string, ClassTotal> classesOf(const Heap& heap) {
  std::map<std::string, ClassTotal> byName;
  for (const ClassTotal& total : totalByClass(heap, heap.bornIn({}), Progress()))
    byName[heap.classes.classes[total.id].name] = total;
  return byName;
}

// `log` has the entries `first` to `last`, and `cache` the last twenty of its own.
std::unique_ptr<Heap> logAndCache(uint32_t last, const std::string& epoch) {
  HeapBuilder builder;
  builder.graph().notes = CaptureNotes{false, epoch, {}};
  const Node log = builder.property(kGlobal, "log", builder.object("Array", 16));
  const Node cache = builder.property(kGlobal, "cache", builder.object("Array", 16));
  for (uint32_t at = 0; at < last; at++) {
    builder.element(log, at, builder.object("Entry", 10, 1001 + 4 * at));
    if (at + 20 >= last)
      builder.element(cache, at % 20, builder.object("Page", 5000, 1003 + 4 * at));
  }
  return builder.build();
}

}  // namespace

TEST_CASE("what only the stack holds is reached through a variable, or else through its owner") {
  HeapBuilder builder;
  const Node stack =
      builder.element(kRoot, 1, builder.node(NodeType::kSynthetic, "(Stack roots)", 0));
  const auto mapWithTable = [&] {
    const Node table = builder.internal(stack, "slot", builder.node(NodeType::kArray, "", 80));
    const Node map = builder.internal(stack, "slot", builder.object("Map", 32));
    return std::pair(map, builder.internal(map, "table", table));
  };
  const auto [named, namedTable] = mapWithTable();
  const auto [local, localTable] = mapWithTable();
  const Node scope = builder.internal(stack, "slot", builder.object("system / Context", 40));
  builder.link(scope, EdgeType::kContext, "cache", named);
  const auto heap = builder.build();
  CHECK(edgesTo(*heap, namedTable) == " slot cache table ");
  CHECK(edgesTo(*heap, localTable) == " slot table ");
}

TEST_CASE("a class's retained size counts a member inside another member once") {
  HeapBuilder builder;
  const Node outer = builder.property(kGlobal, "tree", builder.object("Tree", 10));
  builder.property(builder.property(outer, "left", builder.object("Tree", 10)), "leaf",
                   builder.object("Leaf", 3));
  builder.property(kGlobal, "other", builder.object("Tree", 10));
  const ClassTotal trees = classesOf(*builder.build()).at("Tree");
  CHECK(trees.count == 3);
  CHECK(trees.selfBytes == 30);
  CHECK(trees.retainedBytes == 33);
  CHECK(trees.distance == 2);
}

TEST_CASE("a plain object takes the common shape that covers most of its properties") {
  HeapBuilder builder;
  const Node value = builder.object("Value", 1);
  for (const std::string properties : {"a", "a", "a", "ab", "ab", "bac", "z"}) {
    const Node object = builder.element(kGlobal, 0, builder.object("Object", 8));
    for (const char name : properties) builder.property(object, {name}, value);
  }
  const auto classes = classesOf(*builder.build());
  CHECK(classes.at("{a}").count == 3);
  CHECK(classes.at("{a, b}").count == 3);
  CHECK(classes.at("Object").count == 1);
}

TEST_CASE("a long path through properties beats a short one through compiled code or a weak edge") {
  HeapBuilder builder;
  const Node target = builder.object("Target", 1);
  builder.internal(builder.internal(kGlobal, "code", builder.node(NodeType::kCode, "", 1)),
                   "constant", target);
  builder.link(kGlobal, EdgeType::kWeak, "weak", target);
  const Node app = builder.property(kGlobal, "app", builder.object("App", 1));
  builder.property(builder.property(app, "store", builder.object("Store", 1)), "current", target);
  CHECK(edgesTo(*builder.build(), target) == " app store current ");
}

TEST_CASE("a WeakMap's key leads to its value, but not through that to the WeakMap's own owner") {
  const int depthOfKey = GENERATE(0, 9);
  HeapBuilder builder;
  Node key = builder.property(kGlobal, "key", builder.object("Key", 1));
  for (int i = 0; i < depthOfKey; i++) key = builder.property(key, "in", builder.object("Key", 1));
  Node owner = kGlobal;
  for (const char* name : {"app", "views", "open", "first"})
    owner = builder.property(owner, name, builder.object("Part", 1));
  const Node table =
      builder.internal(builder.property(owner, "cache", builder.object("WeakMap", 8)), "table",
                       builder.node(NodeType::kArray, "", 8, 1001));
  const Node value = builder.object("Value", 1);
  builder.property(value, "owner", owner);
  const std::string pair = " / part of key () -> value () pair in WeakMap (table @1001)";
  builder.internal(table, "1" + pair, value);
  builder.internal(key, "2" + pair, value);
  const auto heap = builder.build();
  Progress progress;
  CHECK(edgesTo(*heap, owner) == " app views open first ");
  CHECK(heap->readablePaths(progress).parent[value] == key);
}

TEST_CASE("repeats of several steps fold, and a path without any is cut to thirty steps") {
  HeapBuilder builder;
  Node chain = kGlobal;
  Node irregular = kGlobal;
  for (int i = 0; i < 100; i++) {
    chain = builder.property(builder.property(chain, "view", builder.object("View", 1)), "scope",
                             builder.object("Scope", 1));
    irregular =
        builder.property(irregular, "field" + std::to_string(i), builder.object("Thing", 1));
  }
  const auto heap = builder.build();
  CHECK(edgesTo(*heap, chain) == " view scope×100 ");
  Progress progress;
  const std::vector<Step> steps = foldedPath({*heap, heap->readablePaths(progress)}, irregular);
  REQUIRE(steps.size() == kMaxSteps);
  CHECK(steps[20].skipped == 71);
  CHECK(steps.back().node == irregular);
}

TEST_CASE("a very deep list and a very wide array are no special cases") {
  constexpr uint32_t kCount =
      200'000;  // Far beyond what recursion would survive. bench/ has ten million.
  HeapBuilder builder;
  const Node array = builder.property(kGlobal, "wide", builder.object("Array", 16));
  Node last = builder.property(kGlobal, "deep", builder.object("Link", 32));
  for (uint32_t at = 0; at < kCount; at++) builder.element(array, at, builder.object("Item", 16));
  for (uint32_t at = 0; at < kCount; at++)
    last = builder.property(last, "next", builder.object("Link", 32));
  const auto heap = builder.build();
  CHECK(edgesTo(*heap, last) == " deep next×200000 ");
  Progress progress;
  const HeapPaths paths(*heap, heap->readablePaths(progress));
  const std::vector<Suspect> suspects = findSuspects({paths, progress}, 5);
  REQUIRE(suspects.size() == 2);
  CHECK(isGlobalNamed(nameHolder(paths, suspects[0].holder.node, false), "deep"));
  CHECK(suspects[0].bytes == uint64_t{32} * (kCount + 1));
  CHECK(isGlobalNamed(nameHolder(paths, suspects[1].holder.node, false), "wide"));
}

TEST_CASE("a part of a concatenated string is named as the whole") {
  HeapBuilder builder;
  const Node whole = builder.property(kGlobal, "log", builder.node(NodeType::kConsString, "", 32));
  const Node part = builder.internal(whole, "first", builder.node(NodeType::kString, "a", 9000));
  const auto heap = builder.build();
  Progress progress;
  CHECK(isGlobalNamed(nameHolder({*heap, heap->readablePaths(progress)}, part, false), "log"));
}

TEST_CASE("a diff ranks by net growth, so a large cache's turnover cancels") {
  const bool sharesIds = GENERATE(true, false);
  Progress progress;
  const HeapDiff found = diffHeaps(*logAndCache(50, "one"),
                                   *logAndCache(150, sharesIds ? "one" : "two"), nullptr, progress);
  CHECK(found.isById == sharesIds);
  REQUIRE(found.holders.size() == 1);
  CHECK(isGlobalNamed(found.holders[0].name, "log"));
  CHECK(found.holders[0].countDelta == 100);
  CHECK(found.holders[0].bytesDelta == 1000);
  REQUIRE(found.classes.size() == 1);
  CHECK(found.classes[0].name == "Entry");
}

TEST_CASE("a Buffer's contents belong to the interval and the function of its ArrayBuffer") {
  HeapBuilder builder;
  builder.property(kGlobal, "old", builder.object("Old", 7, 5));
  const Node buffer = builder.property(kGlobal, "buffer", builder.object("ArrayBuffer", 88, 21));
  builder.internal(buffer, "backing_store",
                   builder.node(NodeType::kNative, "system / JSArrayBufferData", 4096, 1000));
  HeapGraph& graph = builder.graph();
  graph.ticks = {{0, 9}, {50, 19}, {100, 29}};
  graph.traces.frames = {
      {"(root)", "", 0, 0}, {"load", "/app.js", 3, 1}, {"alloc", "node:buffer", 9, 1}};
  graph.traces.calls = {{kNone, 0}, {0, 1}, {1, 2}};
  graph.traces.callOfNode = Column<uint32_t>(graph.nodeCount(), kNone);
  graph.traces.callOfNode[buffer] = 2;
  const auto heap = builder.build();
  CHECK(heap->timeline[0].liveBytes == 0);
  CHECK(heap->timeline[1].liveBytes == 88);
  CHECK(heap->timeline[1].externalLiveBytes == 4096);
  const auto rank = [&](TimeRange range) {
    return rankAllocations(heap->graph, heap->bornIn(range), GroupBy::kFunction, "", 10);
  };
  CHECK(rank({0, 50}).empty());
  REQUIRE(rank({50, 100}).size() == 1);
  CHECK(rank({50, 100})[0].stack[0].functionName == "load");
  CHECK(rank({50, 100})[0].liveBytes == 4184);
}

TEST_CASE("heapline's scripts are known in a heap from any machine") {
  CHECK(isOwnScript("/src/heapline/lib/index.js", "/src/heapline/lib/"));
  CHECK(isOwnScript("/app/node_modules/heapline/lib/index.js", ""));
  CHECK(isOwnScript(R"(C:\app\node_modules\heapline\lib\index.js)", "/src/heapline/lib/"));
  CHECK_FALSE(isOwnScript("/app/lib/index.js", ""));
  CHECK_FALSE(isOwnScript("/app/node_modules/heapline-plugin/lib/index.js", "/src/heapline/lib/"));
}

TEST_CASE("cancelled work stops with ABORTED") {
  const auto heap = logAndCache(50, "one");
  Progress progress;
  progress.cancel();
  CHECK_THROWS_WITH(heap->readablePaths(progress), Catch::Contains("cancelled"));
}

}  // namespace heapline

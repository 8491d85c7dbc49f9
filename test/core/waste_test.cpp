#include "core/analysis/waste/waste.h"

#include <catch2/catch.hpp>

#include "core/analysis/privacy/vocabulary.h"
#include "core/analysis/waste/module_files.h"
#include "heap_builder.h"

namespace heapline {
namespace {

std::vector<Waste> wasteIn(const Heap& heap) {
  Progress progress;
  return findWaste({heap, heap.readablePaths(progress)}, "/heapline/lib/", 10, progress);
}

// A Map with one entry has room for four: 19 slots in all.
constexpr uint64_t kSmallestMapBytes = uint64_t{19} * 8;

TEST_CASE("copies of a string along a very deep list make one row") {
  constexpr uint32_t kCount = 200'000;
  HeapBuilder builder;
  Node last = builder.property(kGlobal, "events", builder.object("Link", 32));
  for (uint32_t at = 0; at < kCount; at++) {
    last = builder.property(last, "next", builder.object("Link", 32));
    builder.property(last, "topic", builder.node(NodeType::kString, "created", 24));
  }
  const std::vector<Waste> rows = wasteIn(*builder.build());
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].count == kCount - 1);
  CHECK(rows[0].bytes == uint64_t{24} * (kCount - 1) - kSmallestMapBytes);
}

TEST_CASE("strings that are larger than their text accounts for are no proven copies") {
  HeapBuilder builder;
  const Node array = builder.property(kGlobal, "bodies", builder.object("Array", 16));
  for (uint32_t at = 0; at < 1000; at++)
    builder.element(array, at, builder.node(NodeType::kString, "<hidden>", 800));
  const std::vector<Waste> rows = wasteIn(*builder.build());
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].accuracy == Waste::Accuracy::kAtMost);
}

TEST_CASE("a slice's parent is waste unless something other than the stack holds it strongly") {
  const EdgeType other = GENERATE(EdgeType::kWeak, EdgeType::kProperty);
  HeapBuilder builder;
  const Node slice = builder.property(kGlobal, "id", builder.node(NodeType::kSlicedString, "", 32));
  const Node parent = builder.internal(slice, "parent", builder.node(NodeType::kString, "a", 1e6));
  builder.link(builder.property(kGlobal, "request", builder.object("Request", 32)), other, "body",
               parent);
  const Node roots = builder.element(kRoot, 1, builder.node(NodeType::kSynthetic, "(GC roots)", 0));
  builder.element(builder.element(roots, 1, builder.node(NodeType::kSynthetic, "(Stack roots)", 0)),
                  1, parent);
  CHECK(wasteIn(*builder.build()).size() == (other == EdgeType::kWeak ? 1 : 0));
}

TEST_CASE("a store has twice the slots where pointers are compressed, as in Chromium") {
  const uint64_t slotBytes = GENERATE(4, 8);
  constexpr uint32_t kCapacity = 100'000;
  constexpr uint32_t kEntries = 10;
  HeapBuilder builder;
  builder.property(kGlobal, "main", builder.node(NodeType::kClosure, "main", 8 * slotBytes));
  const Node array = builder.property(kGlobal, "items", builder.object("Array", 4 * slotBytes));
  const Node store = builder.internal(
      array, "elements", builder.node(NodeType::kArray, "", (2 + kCapacity) * slotBytes));
  for (uint32_t at = 0; at < kEntries; at++)
    builder.internal(store, std::to_string(at),
                     builder.element(array, at, builder.object("A", 16)));
  const std::vector<Waste> rows = wasteIn(*builder.build());
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].capacity == kCapacity);
  CHECK(rows[0].bytes == (kCapacity - kEntries) * slotBytes);
}

TEST_CASE("a search for waste that is cancelled stops") {
  const auto heap = HeapBuilder().build();
  Progress progress;
  const HeapPaths paths(*heap, heap->readablePaths(progress));
  progress.cancel();
  CHECK_THROWS_AS(findWaste(paths, "", 10, progress), Error);
}

TEST_CASE("a script's name gives its path and package, on any system") {
  const auto describe = [](std::string_view script) -> std::string {
    const auto file = waste::describeModuleFile(script);
    return file ? file->path + " | " + file->package + " | " + file->stem : "no file";
  };
  CHECK(describe("/app/node_modules/a/node_modules/@b/c/dist/cjs/parse.js") ==
        "/app/node_modules/a/node_modules/@b/c/dist/cjs/parse.js | @b/c | /parse");
  CHECK(describe(R"(C:\app\node_modules\a\lib\parse.cjs)") ==
        "C:/app/node_modules/a/lib/parse.cjs | a | /parse");
  CHECK(pathOfUrl("/C:/my%20app/a.js") == "C:/my app/a.js");
  CHECK(describe("file:///C:/my%20app/node_modules/a/esm/parse.mjs?token=1") ==
        "C:/my app/node_modules/a/esm/parse.mjs | a | /parse");
  CHECK(describe("/app/node_modules/loose.js") ==
        "/app/node_modules/loose.js |  | /app/node_modules/loose");
  for (const char* script : {"", "node:fs", "evalmachine.<anonymous>", "data:text/javascript,1"})
    CHECK(describe(script) == "no file");
}

}  // namespace
}  // namespace heapline

#include "core/analysis/growth/holdings.h"

#include <catch2/catch.hpp>

#include "core/analysis/growth/holding_evidence.h"
#include "heap_builder.h"

namespace heapline {
namespace {

constexpr uint64_t kEntryBytes = 1000;

// `log` is an array and `queue` a linked list, of `count` entries each. `small` has three.
std::unique_ptr<Heap> logAndQueue(uint32_t count) {
  HeapBuilder builder;
  const Node log = builder.property(kGlobal, "log", builder.object("Array", 0));
  const Node small = builder.property(kGlobal, "small", builder.object("Array", 0));
  Node last = builder.property(kGlobal, "queue", builder.object("Queue", 0));
  for (uint32_t at = 0; at < count; at++) {
    builder.element(log, at, builder.object("Entry", kEntryBytes));
    last =
        builder.property(last, at == 0 ? "head" : "next", builder.object("Job", 2 * kEntryBytes));
    if (at < 3) builder.element(small, at, builder.object("Entry", kEntryBytes));
  }
  return builder.build();
}

std::map<uint64_t, uint64_t> bytesByKey(uint32_t count) {
  Progress progress;
  const auto heap = logAndQueue(count);
  const Holdings holdings({*heap, heap->readablePaths(progress)}, 0, progress);
  CHECK(holdings.totalBytes == (3 * uint64_t{count} + 3) * kEntryBytes);
  std::map<uint64_t, uint64_t> bytes;
  for (const Holding& holding : holdings.all) bytes[holding.key] = holding.bytes;
  return bytes;
}

// `lists` has an array of each of these lengths.
std::unique_ptr<Heap> listsOf(const std::vector<uint32_t>& lengths) {
  HeapBuilder builder;
  const Node lists = builder.property(kGlobal, "lists", builder.object("Object", 0));
  for (uint32_t key = 0; key < lengths.size(); key++) {
    const Node list = builder.element(lists, key, builder.object("Array", 0));
    for (uint32_t at = 0; at < lengths[key]; at++)
      builder.element(list, at, builder.object("Entry", kEntryBytes));
  }
  return builder.build();
}

// The class of the object that is blamed for the growth.
std::string blamed(const std::vector<uint32_t>& earlier, const std::vector<uint32_t>& later) {
  Progress progress;
  const auto before = listsOf(earlier);
  const Holding was = Holdings({*before, before->readablePaths(progress)}, 0, progress).all.at(0);
  const auto after = listsOf(later);
  HoldingQuery query;
  query.grown.push_back({was.key, kEntryBytes, was.parts});
  const ObjectId id =
      gatherHoldingEvidence({*after, after->readablePaths(progress)}, query, progress)
          .at(0)
          .holderId;
  return std::string(after->graph.name(static_cast<Node>(id / 2)));
}

}  // namespace

TEST_CASE("a holding keeps its key as it grows, and small ones are left out") {
  const uint32_t added = GENERATE(1, 50, 5000);
  const auto before = bytesByKey(100);
  const auto after = bytesByKey(100 + added);
  REQUIRE(before.size() == 2);
  REQUIRE(after.size() == 2);
  std::vector<uint64_t> grown;
  grown.reserve(before.size());
  for (const auto& [key, bytes] : before) grown.push_back(after.at(key) - bytes);
  std::ranges::sort(grown);
  CHECK(grown == std::vector<uint64_t>{added * kEntryBytes, 2 * kEntryBytes * added});
}

TEST_CASE("a list that grows is the holder, whatever small ones come and go beside it") {
  const uint32_t small = GENERATE(0, 1, 2, 15);
  std::vector<uint32_t> lengths(small, 1);
  lengths.push_back(300);
  CHECK(blamed({100}, lengths) == "Array");
  CHECK(blamed({1, 100, 1}, lengths) == "Array");
}

TEST_CASE("what gains lists is the holder, even beside a large one") {
  CHECK(blamed({100}, {100, 100, 100}) == "Object");
  CHECK(blamed({5000, 20}, {5000, 20, 20, 20}) == "Object");
}

}  // namespace heapline

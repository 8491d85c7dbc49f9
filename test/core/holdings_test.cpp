#include "core/analysis/holdings.h"

#include <catch2/catch.hpp>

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

}  // namespace heapline

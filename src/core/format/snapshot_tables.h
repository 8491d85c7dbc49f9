// Builds a HeapGraph from the rows of a snapshot's integer tables, and checks every index in them,
// so that no later code has to.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/format/snapshot_header.h"
#include "core/graph/heap_graph.h"

namespace heapline {

// `trace_tree` with its nesting spelled out, so that it can be read before its layout is known.
struct NestedIntegers {
  static constexpr uint64_t kOpen = uint64_t{1} << 63U;  // No integer in a file is near these.
  static constexpr uint64_t kClose = kOpen + 1;
  std::vector<uint64_t> tokens;
};

class SnapshotTables {
 public:
  enum class Table : uint8_t { kNodes, kEdges, kFunctions, kSamples, kLocations };
  static constexpr uint64_t kMaxNodes = (uint64_t{1} << 31U) - 1;
  static constexpr uint64_t kMaxEdges = (uint64_t{1} << 32U) - 2;

  // Reserves no more than a file of `maxFileBytes` could fill.
  SnapshotTables(SnapshotHeader header, uint64_t maxFileBytes);

  [[nodiscard]] size_t rowLength(Table table) const;
  void addRows(Table table, std::span<const uint64_t> values);

  // "120 of its 300 objects and 0 of its 950 references".
  [[nodiscard]] std::string describeArrival() const;

  HeapGraph finish(StringTable strings, const NestedIntegers& traceTree);

 private:
  void addNodes(std::span<const uint64_t> values);
  void addEdges(std::span<const uint64_t> values);
  void addSamples(std::span<const uint64_t> values);
  void addLocations(std::span<const uint64_t> values);
  void checkCounts() const;
  void buildFrames();
  void buildCalls(const NestedIntegers& traceTree);

  SnapshotHeader header_;
  HeapGraph graph_;
  std::vector<NodeType> nodeTypes_;  // By the file's own numbering.
  std::vector<EdgeType> edgeTypes_;
  std::vector<uint64_t> functionRows_;  // They name strings, which come last.
  uint64_t edgesClaimed_ = 0;           // The sum of the nodes' edge counts.
  uint64_t stringsNeeded_ = 0;
};

}  // namespace heapline

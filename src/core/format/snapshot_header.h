// The `snapshot` object of a .heapsnapshot or .heaptimeline: the layout of the arrays, which
// differs between V8 versions, and heapline's own notes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/heap_graph.h"

namespace heapline {

// The version of the `heapline` key, in all three kinds of file. See docs/recording.md.
constexpr int kNotesVersion = 1;
// Throws NEWER_FORMAT for a version that this release does not know.
void checkNotesVersion(int64_t version);

// The names of a table's fields, in file order.
struct RowLayout {
  std::string table;
  std::vector<std::string> fields;

  [[nodiscard]] std::optional<size_t> find(std::string_view field) const;
  // Throws CORRUPT if the field is missing.
  [[nodiscard]] size_t require(std::string_view field) const;
};

struct SnapshotHeader {
  RowLayout nodes, edges, functions, calls, samples, locations;
  std::vector<std::string> nodeTypes, edgeTypes;
  uint64_t nodeCount = 0;
  uint64_t edgeCount = 0;
  uint64_t extraNativeBytes = 0;
  std::optional<CaptureNotes> notes;
};

SnapshotHeader parseSnapshotHeader(std::string_view json);

// The value of the header's `meta` key, for rows in the order of V8's own.
std::string serializeMeta(const std::vector<std::string>& nodeTypes, bool hasTraceIds);

// The value of the header's `heapline` key.
std::string serializeNotes(const CaptureNotes& notes);

}  // namespace heapline

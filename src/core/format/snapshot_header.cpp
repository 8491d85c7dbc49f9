#include "core/format/snapshot_header.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/format/json_cursor.h"

namespace heapline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial::Sharer, holder, keeper, freesTogetherBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial::Class, name, count, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, holder, freesBytes, sharers, freedShareOfLink, classes)

namespace {

using nlohmann::json;

constexpr size_t kMaxNames = 200;  // Of fields in a row, and of types: a type is stored in a byte.

std::vector<std::string> readNames(const json& list) {
  if (list.size() > kMaxNames) failAsCorrupt("its header lists too many fields or types");
  return list.get<std::vector<std::string>>();
}

RowLayout readLayout(const json& meta, const char* key) {
  return {key, meta.contains(key) ? readNames(meta.at(key)) : std::vector<std::string>()};
}

uint64_t readCount(const json& object, const char* key) {
  const json& count = object.at(key);
  if (!count.is_number_unsigned()) failAsCorrupt(quote(key) + " is not a count");
  return count.get<uint64_t>();
}

CaptureNotes readNotes(const json& source) {
  checkNotesVersion(static_cast<int64_t>(readCount(source, "version")));
  CaptureNotes notes;
  notes.isTimeline = source.at("kind") == "timeline";
  if (!notes.isTimeline && source.at("kind") != "snapshot")
    failAsCorrupt("its \"kind\" is neither \"snapshot\" nor \"timeline\"");
  notes.idEpoch = source.at("idEpoch").get<std::string>();
  notes.isSourceMapped = source.value("sourceMapped", false);
  notes.isFromWalker = source.value("engine", "v8") == "walker";
  if (source.contains("samplingInterval"))
    notes.samplingInterval = readCount(source, "samplingInterval");
  notes.trials = source.value("trials", std::vector<Trial>());
  if (!notes.isTimeline) return notes;
  for (const json& interval : source.at("intervals")) {
    IntervalNote& note = notes.intervals.emplace_back();
    note.allocatedBytes = readCount(interval, "allocatedBytes");
    note.externalAllocatedBytes = readCount(interval, "externalAllocatedBytes");
    if (interval.contains("label")) note.label = interval.at("label").get<std::string>();
  }
  return notes;
}

}  // namespace

void checkNotesVersion(int64_t version) {
  if (version <= kNotesVersion) return;
  throw Error("NEWER_FORMAT", "The file has heapline format " + std::to_string(version) +
                                  ", and this release reads up to " +
                                  std::to_string(kNotesVersion) + ". Upgrade heapline.");
}

std::optional<size_t> RowLayout::find(std::string_view field) const {
  const auto found = std::find(fields.begin(), fields.end(), field);
  if (found == fields.end()) return std::nullopt;
  return static_cast<size_t>(found - fields.begin());
}

size_t RowLayout::require(std::string_view field) const {
  const auto found = find(field);
  if (!found) failAsCorrupt("its header's " + table + " lacks " + quote(field));
  return *found;
}

SnapshotHeader parseSnapshotHeader(std::string_view text) try {
  const json source = json::parse(text);
  const json& meta = source.at("meta");
  SnapshotHeader header;
  header.nodes = readLayout(meta, "node_fields");
  header.edges = readLayout(meta, "edge_fields");
  header.functions = readLayout(meta, "trace_function_info_fields");
  header.calls = readLayout(meta, "trace_node_fields");
  header.samples = readLayout(meta, "sample_fields");
  header.locations = readLayout(meta, "location_fields");
  header.nodeTypes = readNames(meta.at("node_types").at(header.nodes.require("type")));
  header.edgeTypes = readNames(meta.at("edge_types").at(header.edges.require("type")));
  header.nodeCount = readCount(source, "node_count");
  header.edgeCount = readCount(source, "edge_count");
  if (source.contains("extra_native_bytes"))
    header.extraNativeBytes = readCount(source, "extra_native_bytes");
  if (source.contains("heapline")) header.notes = readNotes(source.at("heapline"));
  return header;
} catch (const json::exception& error) {
  failAsCorrupt("its header is not a heap snapshot's (" + shorten(error.what(), 200) + ")");
}

std::string serializeMeta(const std::vector<std::string>& nodeTypes, bool hasTraceIds) {
  json nodeFields = {"type", "name", "id", "self_size", "edge_count"};
  if (hasTraceIds) nodeFields.push_back("trace_node_id");
  nodeFields.push_back("detachedness");
  json nodeFieldTypes = json::array({nodeTypes, "string"});
  while (nodeFieldTypes.size() < nodeFields.size()) nodeFieldTypes.push_back("number");
  const json meta = {
      {"node_fields", nodeFields},
      {"node_types", nodeFieldTypes},
      {"edge_fields", {"type", "name_or_index", "to_node"}},
      {"edge_types", {knownEdgeTypeNames(), "string_or_number", "node"}},
      {"trace_function_info_fields",
       {"function_id", "name", "script_name", "script_id", "line", "column"}},
      {"trace_node_fields", {"id", "function_info_index", "count", "size", "children"}},
      {"sample_fields", json::array({"timestamp_us", "last_assigned_id"})},
      {"location_fields", {"object_index", "script_id", "line", "column"}}};
  return meta.dump(-1, ' ', true, json::error_handler_t::replace);
}

std::string serializeNotes(const CaptureNotes& notes) {
  json out = {{"version", kNotesVersion},
              {"kind", notes.isTimeline ? "timeline" : "snapshot"},
              {"idEpoch", notes.idEpoch}};
  if (notes.isSourceMapped) out["sourceMapped"] = true;
  if (notes.isFromWalker) out["engine"] = "walker";
  if (notes.samplingInterval > 0) out["samplingInterval"] = notes.samplingInterval;
  if (!notes.trials.empty()) out["trials"] = notes.trials;
  if (notes.isTimeline) out["intervals"] = json::array();
  for (const IntervalNote& note : notes.intervals) {
    json interval = {{"allocatedBytes", note.allocatedBytes},
                     {"externalAllocatedBytes", note.externalAllocatedBytes}};
    if (note.label) interval["label"] = *note.label;
    out["intervals"].push_back(std::move(interval));
  }
  // ASCII only, like the rest of what V8 writes.
  return out.dump(-1, ' ', true, json::error_handler_t::replace);
}

}  // namespace heapline

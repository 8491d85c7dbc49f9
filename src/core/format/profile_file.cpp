#include "core/format/profile_file.h"

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/format/json_cursor.h"
#include "core/format/snapshot_header.h"

namespace heapline {
namespace {

using nlohmann::json;

// The inspector writes every number as a double.
uint64_t readAmount(const json& value) {
  const auto amount = value.get<double>();
  if (amount < 0 || amount > 0x1p53) failAsCorrupt("a size or an id is out of range");
  return static_cast<uint64_t>(amount);
}

uint32_t readPosition(const json& callFrame, const char* key) {
  const double position = callFrame.value(key, -1.0);
  return position >= 0 && position < INT32_MAX ? static_cast<uint32_t>(position) + 1 : 0;
}

void readCalls(const json& head, AllocationProfile& profile) {
  struct Pending {
    const json* node;
    int32_t parent;
    size_t depth;
  };
  std::vector<Pending> pending{{&head, -1, 0}};
  while (!pending.empty()) {
    const auto [node, parent, depth] = pending.back();
    pending.pop_back();
    if (node->contains("hitCount")) {
      throw Error("WRONG_FORMAT",
                  "Expected a memory file, but this is a CPU profile. Record memory with "
                  "--heap-prof instead.");
    }
    // The root and one pseudo-frame, such as (V8 API), come on top of the program's frames.
    if (depth > kMaxProfileDepth + 2) {
      throw Error("TOO_LARGE",
                  "The profile has a stack of over " + std::to_string(kMaxProfileDepth) +
                      " frames, which is the limit. Record with a smaller stack depth.");
    }
    const json& frame = node->at("callFrame");
    const auto self = static_cast<int32_t>(profile.calls.size());
    AllocationProfile::Call& call = profile.calls.emplace_back();
    call.frame = {frame.at("functionName").get<std::string>(), frame.value("url", ""),
                  readPosition(frame, "lineNumber"), readPosition(frame, "columnNumber")};
    call.id = node->contains("id") ? static_cast<uint32_t>(readAmount(node->at("id"))) : 0;
    call.parent = parent;
    call.selfBytes = readAmount(node->at("selfSize"));
    const auto& children = node->at("children").get_ref<const json::array_t&>();
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      pending.push_back({&*child, self, depth + 1});
    }
  }
}

GcCost readGcCost(const json& source) {
  return {readAmount(source.at("count")), source.at("pauseMs").get<double>(),
          source.at("longestMs").get<double>()};
}

json toJson(const GcCost& cost) {
  return {{"count", cost.count}, {"pauseMs", cost.pauseMs}, {"longestMs", cost.longestMs}};
}

std::vector<SampledInterval> readIntervals(const json& rows) {
  std::vector<SampledInterval> intervals;
  SampledInterval last;
  for (const json& row : rows.get_ref<const json::array_t&>()) {
    SampledInterval interval{row.at("endMs").get<double>(),
                             readAmount(row.at("lastOrdinal")),
                             readAmount(row.at("allocatedBytes")),
                             readAmount(row.at("externalAllocatedBytes")),
                             {}};
    if (row.contains("label")) interval.label = row.at("label").get<std::string>();
    if (interval.endMs < last.endMs || interval.lastOrdinal < last.lastOrdinal)
      failAsCorrupt("its intervals are out of order");
    intervals.push_back(last = interval);
  }
  return intervals;
}

SamplingNotes readSamplingNotes(const json& source) {
  checkNotesVersion(static_cast<int64_t>(readAmount(source.at("version"))));
  const json& collected = source.at("includeCollected");
  if (!collected.is_boolean() && collected != "minor" && collected != "major")
    failAsCorrupt("its \"includeCollected\" is not true, false, \"minor\" or \"major\"");
  return {readAmount(source.at("interval")),
          collected == true || collected == "minor",
          collected == true || collected == "major",
          source.at("durationMs").get<double>(),
          {readGcCost(source.at("gc").at("minor")), readGcCost(source.at("gc").at("major"))},
          source.value("sourceMapped", false),
          readIntervals(source.value("intervals", json::array()))};
}

std::string dump(const json& value) {
  return value.dump(-1, ' ', true, json::error_handler_t::replace);
}

}  // namespace

AllocationProfile parseProfile(const ProfileText& text) try {
  AllocationProfile profile;
  readCalls(json::parse(text.head), profile);
  if (!text.samples.empty()) {
    for (const json& sample : json::parse(text.samples)) {
      profile.samples.push_back({static_cast<uint32_t>(readAmount(sample.at("nodeId"))), 0,
                                 readAmount(sample.at("size")), readAmount(sample.at("ordinal"))});
    }
  }
  profile.hasNotes = !text.notes.empty();
  if (profile.hasNotes) profile.notes = readSamplingNotes(json::parse(text.notes));
  return profile;
} catch (const json::exception& error) {
  failAsCorrupt("it is not a whole sampling profile (" + shorten(error.what(), 200) + ")");
}

std::string serializeNotes(const SamplingNotes& notes) {
  json collected = notes.includesMajor;
  if (notes.includesMinor != notes.includesMajor)
    collected = notes.includesMinor ? "minor" : "major";
  json out = {{"version", kNotesVersion},
              {"interval", notes.interval},
              {"includeCollected", collected},
              {"durationMs", notes.durationMs},
              {"gc", {{"minor", toJson(notes.gc.minor)}, {"major", toJson(notes.gc.major)}}}};
  if (notes.isSourceMapped) out["sourceMapped"] = true;
  for (const SampledInterval& interval : notes.intervals) {
    json& row = out["intervals"].emplace_back(
        json{{"endMs", interval.endMs},
             {"lastOrdinal", interval.lastOrdinal},
             {"allocatedBytes", interval.allocatedBytes},
             {"externalAllocatedBytes", interval.externalAllocatedBytes}});
    if (interval.label) row["label"] = *interval.label;
  }
  return dump(out);
}

void writeProfile(const AllocationProfile& profile, ByteSink& sink) {
  using std::to_string;
  sink.write("{\"head\":");
  std::vector<int32_t> open;  // The calls whose lists of children have not been closed.
  for (size_t at = 0; at < profile.calls.size(); at++) {
    const AllocationProfile::Call& call = profile.calls[at];
    if (!open.empty() && open.back() != call.parent) {
      for (; open.back() != call.parent; open.pop_back()) sink.write("]}");
      sink.write(",");
    }
    const json frame = {{"functionName", call.frame.functionName},
                        {"scriptId", to_string(call.scriptId)},
                        {"url", call.frame.file},
                        {"lineNumber", int64_t{call.frame.line} - 1},
                        {"columnNumber", int64_t{call.frame.column} - 1}};
    sink.write("{\"callFrame\":" + dump(frame) + ",\"selfSize\":" + to_string(call.selfBytes) +
               ",\"id\":" + to_string(call.id) + ",\"children\":[");
    open.push_back(static_cast<int32_t>(at));
  }
  for (; !open.empty(); open.pop_back()) sink.write("]}");
  sink.write(",\n\"samples\":[");
  const char* separator = "";
  for (const AllocationProfile::Sample& sample : profile.samples) {
    sink.write(std::exchange(separator, ",") + ("{\"size\":" + to_string(sample.bytes)) +
               ",\"nodeId\":" + to_string(sample.callId) +
               ",\"ordinal\":" + to_string(sample.ordinal) + "}");
  }
  sink.write("]");
  if (profile.hasNotes) sink.write(",\n\"heapline\":" + serializeNotes(profile.notes));
  sink.write("}\n");
}

}  // namespace heapline

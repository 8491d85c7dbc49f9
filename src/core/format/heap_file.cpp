#include "core/format/heap_file.h"

#include <map>
#include <set>

#include "core/base/text.h"
#include "core/format/json_cursor.h"
#include "core/format/profile_file.h"
#include "core/format/snapshot_tables.h"
#include "core/format/snapshot_writer.h"
#include "core/format/text_encoding.h"
#include "core/graph/scalars.h"

namespace heapline {
namespace {

using Table = SnapshotTables::Table;

constexpr uint64_t kMaxReservedTextBytes = uint64_t{1} << 30U;

[[noreturn]] void failAsOtherKind(const std::string& found) {
  throw Error("WRONG_FORMAT",
              "Expected a .heapsnapshot, .heaptimeline or .heapprofile, but the file " + found);
}

[[noreturn]] void failAsCpuProfile() {
  failAsOtherKind(
      "is a CPU profile or a performance trace. Open it in DevTools' Performance "
      "panel, or record memory with --heap-prof instead of --cpu-prof.");
}

std::optional<Table> tableNamed(std::string_view key) {
  if (key == "nodes") return Table::kNodes;
  if (key == "edges") return Table::kEdges;
  if (key == "trace_function_infos") return Table::kFunctions;
  if (key == "samples") return Table::kSamples;
  if (key == "locations") return Table::kLocations;
  return std::nullopt;
}

class FileReader {
 public:
  FileReader(ByteSource& source, Progress& progress) : json_(source, progress) {}

  HeapFile read() {
    try {
      readRootObject();
    } catch (const EndOfInput&) {
      throw Error("TRUNCATED",
                  "The file is cut short: it ends after " + formatBytes(json_.offset()) +
                      (tables_ ? ", with " + tables_->describeArrival() : "") +
                      ". Usually the process was killed for lack of memory while writing it, or a "
                      "copy did not finish. Capture again with more memory free, or earlier.");
    }
    if (!profile_.head.empty()) return parseProfile(profile_);
    if (!tables_)
      failAsOtherKind("is JSON with neither a \"snapshot\" nor a \"head\" key. Check the path.");
    for (const auto& [table, values] : earlyTables_) {
      checkWholeRows(table, values.size());
      if (!values.empty()) tables_->addRows(table, {values.begin(), values.size()});
    }
    earlyTables_.clear();
    HeapGraph graph = tables_->finish(std::move(strings_), traceTree_);
    graph.scalars = std::move(scalars_);
    return graph;
  }

 private:
  void readRootObject() {
    if (json_.atEnd()) {
      throw Error("EMPTY_FILE",
                  "The file is empty. Usually the process was killed for lack of memory while it "
                  "built the snapshot. Capture again with more memory free, or earlier.");
    }
    if (!json_.accept('{')) failAsOtherKind("does not start with a JSON object. Check the path.");
    // The inspector protocol returns a profile as {"profile": {…}}, which people save as it is.
    int depth = 1;
    for (bool first = true; depth > 0;) {
      if (!json_.nextEntry(std::exchange(first, false), '}')) {
        depth--;
        continue;
      }
      const std::string key(json_.readString());
      json_.expect(':');
      if (key == "profile" && depth == 1 && !tables_ && json_.accept('{')) {
        depth++;
        first = true;
      } else {
        readMember(key);
      }
    }
    if (!json_.atEnd())
      failAsCorrupt("text follows its end, at byte " + std::to_string(json_.offset()));
  }

  void readMember(const std::string& key) {
    const auto table = tableNamed(key);
    if ((table || key == "snapshot" || key == "strings") && !seen_.insert(key).second) {
      failAsCorrupt("it has the key " + quote(key) + " twice");
    }
    if (table) {
      readTable(*table);
    } else if (key == "snapshot") {
      tables_.emplace(parseSnapshotHeader(json_.captureValue()), json_.maxBytes());
    } else if (key == "strings") {
      readStrings();
    } else if (key == kScalarsKey) {
      json_.expect('[');
      json_.readIntegers(1, [&](auto values) {
        std::ranges::transform(values, scalars_.extend(values.size()),
                               [](uint64_t value) { return static_cast<uint32_t>(value); });
      });
    } else if (key == "trace_tree") {
      readTraceTree();
    } else if (key == "head") {
      profile_.head = json_.captureValue();
    } else if (key == "heapline") {
      profile_.notes = json_.captureValue();
    } else if (key == "timeDeltas" || key == "traceEvents") {
      failAsCpuProfile();
    } else {
      json_.skipValue();
    }
  }

  void readTable(Table table) {
    json_.expect('[');
    if (json_.peek() == '{' && !tables_) {
      if (table == Table::kNodes) failAsCpuProfile();
      std::string objects = "[" + json_.captureValue(']');
      if (table == Table::kSamples) profile_.samples = std::move(objects);
    } else if (tables_) {
      checkWholeRows(table, json_.readIntegers(tables_->rowLength(table),
                                               [&](auto rows) { tables_->addRows(table, rows); }));
    } else {
      // The header comes later, so the meaning of these numbers is not known yet.
      json_.readIntegers(1, [&](auto values) { earlyTables_[table].append(values); });
    }
  }

  void checkWholeRows(Table table, uint64_t count) const {
    if (count % tables_->rowLength(table) == 0) return;
    failAsCorrupt("an array of " + std::to_string(count) +
                  " numbers does not divide into rows of " +
                  std::to_string(tables_->rowLength(table)));
  }

  void readStrings() {
    if (json_.maxBytes() > json_.offset()) {
      strings_.reserveBytes(std::min(json_.maxBytes() - json_.offset(), kMaxReservedTextBytes));
    }
    json_.expect('[');
    for (bool first = true; json_.nextEntry(first, ']'); first = false)
      strings_.add(json_.readString());
  }

  void readTraceTree() {
    json_.expect('[');
    size_t depth = 1;
    for (bool first = true; depth > 0;) {
      if (!json_.nextEntry(std::exchange(first, false), ']')) {
        if (--depth > 0) traceTree_.tokens.push_back(NestedIntegers::kClose);
      } else if (json_.accept('[')) {
        if (++depth > JsonCursor::kMaxNesting) failAsCorrupt("its stacks nest without end");
        first = true;
        traceTree_.tokens.push_back(NestedIntegers::kOpen);
      } else {
        traceTree_.tokens.push_back(json_.readInteger());
      }
    }
  }

  JsonCursor json_;
  std::set<std::string> seen_;
  std::optional<SnapshotTables> tables_;
  std::map<Table, Column<uint64_t>> earlyTables_;
  StringTable strings_;
  Column<uint32_t> scalars_;
  NestedIntegers traceTree_;
  ProfileText profile_;
};

}  // namespace

HeapFile readHeapFile(std::unique_ptr<ByteSource> source, Progress& progress) {
  const auto text = asUtf8(std::move(source));
  return FileReader(*text, progress).read();
}

void writeHeapFile(const HeapFile& file, ByteSink& sink, Progress& progress) {
  if (const auto* graph = std::get_if<HeapGraph>(&file)) {
    writeSnapshot(*graph, sink, progress);
  } else {
    writeProfile(std::get<AllocationProfile>(file), sink);
  }
  sink.finish();
}

}  // namespace heapline

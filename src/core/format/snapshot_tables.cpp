#include "core/format/snapshot_tables.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/text.h"
#include "core/format/json_cursor.h"
#include "core/format/timeline_sections.h"

namespace heapline {
namespace {

using std::to_string;

// A gzipped file or a pipe does not tell its size. Columns grow beyond this as rows arrive.
constexpr uint64_t kMaxReservedRows = uint64_t{1} << 27U;
constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 53U;

[[noreturn]] void failOutOfRange(const char* what, uint64_t value, uint64_t limit) {
  failAsCorrupt(std::string(what) + " is " + to_string(static_cast<int64_t>(value)) +
                ", out of range: it must be from 0 to below " + to_string(limit));
}

uint32_t checked(const char* what, uint64_t value, uint64_t limit = uint64_t{1} << 32U) {
  if (value >= limit) [[unlikely]]
    failOutOfRange(what, value, limit);
  return static_cast<uint32_t>(value);
}

// Files point at a node by its offset in the `nodes` array.
class NodeOffsets {
 public:
  NodeOffsets(uint64_t rowLength, uint64_t nodeCount)
      : rowLength_(rowLength),
        limit_(rowLength * nodeCount),
        inverse_(1 / static_cast<double>(rowLength)) {}

  [[nodiscard]] Node node(const char* what, uint64_t offset) const {
    if (offset >= limit_) [[unlikely]]
      failOutOfRange(what, offset, limit_);
    // Multiplying is several times as fast as dividing, and exact at these magnitudes.
    const double rows = static_cast<double>(static_cast<int64_t>(offset + 1)) * inverse_;
    const auto node = static_cast<Node>(rows);
    if (node * rowLength_ != offset) [[unlikely]] {
      failAsCorrupt(std::string(what) + " is " + to_string(offset) + ", where no object starts");
    }
    return node;
  }

 private:
  uint64_t rowLength_;
  uint64_t limit_;
  double inverse_;
};

// V8 writes an unknown position as 0 or as -1, signed or not.
uint32_t position(uint64_t value) { return value < INT32_MAX ? static_cast<uint32_t>(value) : 0; }

}  // namespace

SnapshotTables::SnapshotTables(SnapshotHeader header, uint64_t maxFileBytes)
    : header_(std::move(header)) {
  if (header_.nodeCount > kMaxNodes || header_.edgeCount > kMaxEdges) {
    throw Error("TOO_LARGE", "The header promises " + to_string(header_.nodeCount) +
                                 " objects and " + to_string(header_.edgeCount) +
                                 " references; the limits are " + to_string(kMaxNodes) + " and " +
                                 to_string(kMaxEdges) +
                                 ". The file is probably damaged: copy or capture it again.");
  }
  auto& names = graph_.nodeTypeNames;
  for (const std::string& name : header_.nodeTypes) {
    const auto at = std::find(names.begin(), names.end(), name) - names.begin();
    if (static_cast<size_t>(at) == names.size()) names.push_back(name);
    nodeTypes_.push_back(static_cast<NodeType>(at));
  }
  const auto known = knownEdgeTypeNames();
  for (const std::string& name : header_.edgeTypes) {
    const auto at = std::find(known.begin(), known.end(), name);
    edgeTypes_.push_back(at == known.end() ? EdgeType::kInternal
                                           : static_cast<EdgeType>(at - known.begin()));
  }

  // An integer takes at least two bytes of the file, which limits how many rows it can have,
  // whatever its header claims.
  const auto affordable = [&](uint64_t count, Table table) {
    return static_cast<size_t>(
        std::min({count, maxFileBytes / 2 / rowLength(table), kMaxReservedRows}));
  };
  const size_t nodes = affordable(header_.nodeCount, Table::kNodes);
  graph_.nodeType.reserve(nodes);
  graph_.nodeName.reserve(nodes);
  graph_.nodeId.reserve(nodes);
  graph_.nodeBytes.reserve(nodes);
  graph_.firstEdge.reserve(nodes + 1);
  graph_.detachedness.reserve(nodes);
  graph_.traces.callOfNode.reserve(nodes);
  const size_t edges = affordable(header_.edgeCount, Table::kEdges);
  graph_.edgeType.reserve(edges);
  graph_.edgeName.reserve(edges);
  graph_.edgeTarget.reserve(edges);
}

size_t SnapshotTables::rowLength(Table table) const {
  const std::array layouts{&header_.nodes, &header_.edges, &header_.functions, &header_.samples,
                           &header_.locations};
  return std::max<size_t>(1, layouts.at(static_cast<size_t>(table))->fields.size());
}

void SnapshotTables::addRows(Table table, std::span<const uint64_t> values) {
  switch (table) {
    case Table::kNodes: return addNodes(values);
    case Table::kEdges: return addEdges(values);
    case Table::kSamples: return addSamples(values);
    case Table::kLocations: return addLocations(values);
    case Table::kFunctions: functionRows_.insert(functionRows_.end(), values.begin(), values.end());
  }
}

void SnapshotTables::addNodes(std::span<const uint64_t> values) {
  const RowLayout& layout = header_.nodes;
  const size_t length = layout.fields.size();
  const size_t rows = values.size() / length;
  if (graph_.nodeCount() + rows > header_.nodeCount) {
    failAsCorrupt("it has more than the " + to_string(header_.nodeCount) +
                  " objects that its header promises");
  }
  const size_t typeAt = layout.require("type");
  const size_t nameAt = layout.require("name");
  const size_t idAt = layout.require("id");
  const size_t sizeAt = layout.require("self_size");
  const size_t edgesAt = layout.require("edge_count");
  NodeType* types = graph_.nodeType.extend(rows);
  StringId* names = graph_.nodeName.extend(rows);
  ObjectId* ids = graph_.nodeId.extend(rows);
  Edge* firstEdges = graph_.firstEdge.extend(rows);
  for (size_t i = 0; i < rows; i++) {
    const uint64_t* row = &values[i * length];
    types[i] = nodeTypes_[checked("an object's type", row[typeAt], nodeTypes_.size())];
    names[i] = checked("an object's name", row[nameAt]);
    stringsNeeded_ = std::max(stringsNeeded_, row[nameAt] + 1);
    ids[i] = checked("an object's id", row[idAt]);
    checked("an object's size", row[sizeAt], kMaxObjectBytes);
    graph_.nodeBytes.push(row[sizeAt]);
    firstEdges[i] = static_cast<Edge>(edgesClaimed_);
    edgesClaimed_ += checked("an object's count of references", row[edgesAt]);
  }
  // Zeroes are not stored, so these columns cost no memory in the many files that have only zeroes.
  if (const auto at = layout.find("detachedness")) {
    uint8_t* states = graph_.detachedness.extend(rows);
    for (size_t i = 0; i < rows; i++) {
      if (const uint64_t state = values[i * length + *at] & 3U)
        states[i] = static_cast<uint8_t>(state);
    }
  }
  if (const auto at = layout.find("trace_node_id")) {
    uint32_t* calls = graph_.traces.callOfNode.extend(rows);
    for (size_t i = 0; i < rows; i++) {
      if (const uint64_t id = values[i * length + *at]) calls[i] = checked("a stack's id", id);
    }
  }
}

void SnapshotTables::addEdges(std::span<const uint64_t> values) {
  const RowLayout& layout = header_.edges;
  const size_t length = layout.fields.size();
  const size_t rows = values.size() / length;
  if (graph_.edgeCount() + rows > header_.edgeCount) {
    failAsCorrupt("it has more than the " + to_string(header_.edgeCount) +
                  " references that its header promises");
  }
  const size_t typeAt = layout.require("type");
  const size_t nameAt = layout.require("name_or_index");
  const size_t targetAt = layout.require("to_node");
  const NodeOffsets offsets(rowLength(Table::kNodes), header_.nodeCount);
  const std::span<const EdgeType> knownTypes = edgeTypes_;
  EdgeType* types = graph_.edgeType.extend(rows);
  uint32_t* names = graph_.edgeName.extend(rows);
  Node* targets = graph_.edgeTarget.extend(rows);
  uint64_t stringsNeeded = stringsNeeded_;
  for (size_t i = 0; i < rows; i++) {
    const uint64_t* row = &values[i * length];
    const EdgeType type = knownTypes[checked("a reference's type", row[typeAt], knownTypes.size())];
    types[i] = type;
    // V8 prints an array index of 2^31 or more as a negative number.
    names[i] = static_cast<uint32_t>(row[nameAt]);
    const uint64_t needed = std::min<uint64_t>(row[nameAt], kNone) + 1;
    stringsNeeded = std::max(stringsNeeded, isNumbered(type) ? 0 : needed);
    targets[i] = offsets.node("a reference's target", row[targetAt]);
  }
  stringsNeeded_ = stringsNeeded;
}

void SnapshotTables::addSamples(std::span<const uint64_t> values) {
  const size_t timeAt = header_.samples.require("timestamp_us");
  const size_t idAt = header_.samples.require("last_assigned_id");
  for (size_t at = 0; at < values.size(); at += rowLength(Table::kSamples)) {
    const Tick tick{static_cast<double>(values[at + timeAt]) / 1000,
                    checked("a tick's last id", values[at + idAt])};
    if (!graph_.ticks.empty() &&
        (tick.ms < graph_.ticks.back().ms || tick.lastId < graph_.ticks.back().lastId)) {
      failAsCorrupt("its timeline runs backwards");
    }
    graph_.ticks.push_back(tick);
  }
}

void SnapshotTables::addLocations(std::span<const uint64_t> values) {
  const RowLayout& layout = header_.locations;
  const size_t nodeAt = layout.require("object_index");
  const size_t scriptAt = layout.require("script_id");
  const size_t lineAt = layout.require("line");
  const size_t columnAt = layout.require("column");
  const NodeOffsets offsets(rowLength(Table::kNodes), header_.nodeCount);
  for (size_t at = 0; at < values.size(); at += layout.fields.size()) {
    graph_.locations.push({offsets.node("a location's object", values[at + nodeAt]),
                           static_cast<uint32_t>(values[at + scriptAt]),
                           static_cast<uint32_t>(values[at + lineAt]),
                           static_cast<uint32_t>(values[at + columnAt])});
  }
}

std::string SnapshotTables::describeArrival() const {
  return to_string(graph_.nodeCount()) + " of its " + to_string(header_.nodeCount) +
         " objects and " + to_string(graph_.edgeCount()) + " of its " +
         to_string(header_.edgeCount) + " references";
}

void SnapshotTables::checkCounts() const {
  if (graph_.nodeCount() != header_.nodeCount || graph_.edgeCount() != header_.edgeCount) {
    failAsCorrupt("its header's counts are wrong: the file holds only " + describeArrival());
  }
  if (graph_.nodeCount() == 0) failAsCorrupt("it has no objects, not even a root");
  if (edgesClaimed_ != header_.edgeCount) {
    failAsCorrupt("its objects claim " + to_string(edgesClaimed_) + " references, but there are " +
                  to_string(header_.edgeCount));
  }
  checked("a name's index", stringsNeeded_ - 1, graph_.strings.size());
  const auto& notes = header_.notes;
  if (notes && notes->isTimeline && notes->intervals.size() + 1 != graph_.ticks.size()) {
    failAsCorrupt("its header describes " + to_string(notes->intervals.size()) +
                  " intervals, but it has " + to_string(graph_.ticks.size()) + " ticks");
  }
}

void SnapshotTables::buildFrames() {
  const RowLayout& layout = header_.functions;
  const auto text = [&](uint64_t id) {
    return std::string(graph_.strings[checked("a function's name", id, graph_.strings.size())]);
  };
  for (size_t at = 0; at < functionRows_.size(); at += rowLength(Table::kFunctions)) {
    const auto field = [&](const char* name) { return functionRows_[at + layout.require(name)]; };
    graph_.traces.frames.push_back({text(field("name")), text(field("script_name")),
                                    position(field("line")), position(field("column"))});
    std::string& name = graph_.traces.frames.back().functionName;
    if (header_.notes && header_.notes->samplingInterval > 0 && name.ends_with(kSampledMark))
      name.resize(name.size() - kSampledMark.size());
  }
}

void SnapshotTables::buildCalls(const NestedIntegers& traceTree) {
  Traces& traces = graph_.traces;
  if (traces.frames.empty() || traces.callOfNode.empty()) {
    traces = {};
    return;
  }
  const size_t length = header_.calls.fields.size();
  const size_t idAt = header_.calls.require("id");
  const size_t frameAt = header_.calls.require("function_info_index");
  const auto countAt = header_.calls.find("count");
  const auto bytesAt = header_.calls.find("size");
  struct Level {
    uint32_t parent;
    uint32_t call;  // The one whose fields are being read.
    size_t fieldsRead;
  };
  std::vector<Level> levels{{kNone, kNone, 0}};
  std::unordered_map<uint64_t, uint32_t> callOfId;
  for (const uint64_t token : traceTree.tokens) {
    if (token == NestedIntegers::kClose) {
      levels.pop_back();
      continue;
    }
    Level& level = levels.back();
    const size_t field = level.fieldsRead++ % length;
    if (field == 0) {
      level.call = static_cast<uint32_t>(traces.calls.size());
      traces.calls.push_back({level.parent, 0});
    }
    if (field == idAt) callOfId[token] = level.call;
    if (field == countAt) traces.calls[level.call].count = static_cast<uint32_t>(token);
    if (field == bytesAt) traces.calls[level.call].bytes = static_cast<uint32_t>(token);
    if (field == frameAt)
      traces.calls[level.call].frame = checked("a stack's function", token, traces.frames.size());
    if (token == NestedIntegers::kOpen) levels.push_back({level.call, kNone, 0});
  }
  for (uint32_t& call : traces.callOfNode) {
    const auto found = call == 0 ? callOfId.end() : callOfId.find(call);
    call = found == callOfId.end() ? kNone : found->second;
  }
}

HeapGraph SnapshotTables::finish(StringTable strings, const NestedIntegers& traceTree) {
  graph_.strings = std::move(strings);
  checkCounts();
  graph_.firstEdge.push(graph_.edgeCount());
  buildFrames();
  buildCalls(traceTree);
  const auto byNode = [](const Location& a, const Location& b) { return a.node < b.node; };
  if (!std::is_sorted(graph_.locations.begin(), graph_.locations.end(), byNode)) {
    std::stable_sort(graph_.locations.begin(), graph_.locations.end(), byNode);
  }
  graph_.extraNativeBytes = header_.extraNativeBytes;
  graph_.notes = std::move(header_.notes);
  return std::move(graph_);
}

}  // namespace heapline

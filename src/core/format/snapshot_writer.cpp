#include "core/format/snapshot_writer.h"

#include <array>
#include <charconv>
#include <cmath>

#include "core/base/text.h"
#include "core/format/snapshot_header.h"
#include "core/graph/scalars.h"

namespace heapline {
namespace {

constexpr size_t kFlushBytes = size_t{256} << 10U;
constexpr uint64_t kNodeFields = 7;

class Writer {
 public:
  Writer(const HeapGraph& graph, ByteSink& sink, Progress& progress)
      : graph_(graph), sink_(sink), progress_(progress) {}

  void write(const std::optional<CaptureNotes>& notes) {
    writeHeader(notes);
    begin("nodes");
    for (const Node node : graph_.nodes()) {
      const uint32_t call =
          graph_.traces.callOfNode.empty() ? kNone : graph_.traces.callOfNode[node];
      row({static_cast<uint64_t>(graph_.nodeType[node]), graph_.nodeName[node], graph_.nodeId[node],
           graph_.nodeBytes[node], graph_.edges(node).size(), call == kNone ? 0 : call + 1,
           graph_.detachedness.empty() ? 0U : graph_.detachedness[node]});
    }
    begin("edges");
    for (Edge edge = 0; edge < graph_.edgeCount(); edge++) {
      row({static_cast<uint64_t>(graph_.edgeType[edge]), graph_.edgeName[edge],
           graph_.edgeTarget[edge] * kNodeFields});
    }
    writeTraces();
    begin("samples");
    for (const Tick& tick : graph_.ticks)
      row({static_cast<uint64_t>(std::llround(tick.ms * 1000)), tick.lastId});
    begin("locations");
    for (const Location& at : graph_.locations)
      row({at.node * kNodeFields, at.scriptId, at.line, at.column});
    if (!graph_.scalars.empty()) begin(kScalarsKey);
    for (const uint32_t number : graph_.scalars) row({number});
    begin("strings");
    for (StringId id = 0; id < graph_.strings.size(); id++) text(graph_.strings[id]);
    for (const Frame& frame : graph_.traces.frames) {
      text(frame.functionName);
      text(frame.file);
    }
    sink_.write(pending_ + "]}");
  }

 private:
  void writeHeader(const std::optional<CaptureNotes>& notes) {
    pending_ = R"({"snapshot":{)";
    if (notes) pending_ += R"("heapline":)" + serializeNotes(*notes) + ",";
    pending_ += R"("meta":)" + serializeMeta(graph_.nodeTypeNames, true) + R"(,"node_count":)" +
                std::to_string(graph_.nodeCount()) + R"(,"edge_count":)" +
                std::to_string(graph_.edgeCount()) + R"(,"trace_function_count":)" +
                std::to_string(graph_.traces.frames.size()) + R"(,"extra_native_bytes":)" +
                std::to_string(graph_.extraNativeBytes) + "}";
  }

  void writeTraces() {
    begin("trace_function_infos");
    uint64_t name = graph_.strings.size();  // Their names follow the graph's own strings.
    for (const Frame& frame : graph_.traces.frames) {
      row({0, name, name + 1, 0, frame.line, frame.column});
      name += 2;
    }
    begin("trace_tree");
    std::vector<uint32_t> open;
    const auto closeUntil = [&](uint32_t parent) {
      for (; !open.empty() && open.back() != parent; open.pop_back()) {
        pending_ += ']';
        isFirst_ = false;
      }
    };
    for (uint32_t at = 0; at < graph_.traces.calls.size(); at++) {
      const Traces::Call& call = graph_.traces.calls[at];
      closeUntil(call.parent);
      row({at + 1, call.frame, call.count, call.bytes});
      pending_ += ",[";
      isFirst_ = true;
      open.push_back(at);
    }
    closeUntil(kNone);
  }

  void begin(const char* section) {
    pending_.append(std::exchange(isInSection_, true) ? "],\n\"" : ",\n\"")
        .append(section)
        .append("\":[");
    isFirst_ = true;
  }

  void separate() {
    if (!std::exchange(isFirst_, false)) pending_ += ',';
    if (pending_.size() < kFlushBytes) return;
    progress_.report("writing", 0);
    sink_.write(pending_);
    pending_.clear();
  }

  void row(std::initializer_list<uint64_t> values) {
    std::array<char, 20> digits{};
    for (const uint64_t value : values) {
      separate();
      pending_.append(digits.data(),
                      std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    }
  }

  void text(std::string_view value) {
    separate();
    pending_ += quote(value);
  }

  const HeapGraph& graph_;
  ByteSink& sink_;
  Progress& progress_;
  std::string pending_;
  bool isInSection_ = false;
  bool isFirst_ = true;
};

}  // namespace

void writeSnapshot(const HeapGraph& graph, ByteSink& sink, Progress& progress) {
  writeSnapshot(graph, graph.notes, sink, progress);
}

void writeSnapshot(const HeapGraph& graph, const std::optional<CaptureNotes>& notes, ByteSink& sink,
                   Progress& progress) {
  Writer(graph, sink, progress).write(notes);
}

}  // namespace heapline

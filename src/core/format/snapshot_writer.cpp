#include "core/format/snapshot_writer.h"

#include <array>
#include <charconv>

#include "core/base/text.h"
#include "core/format/snapshot_header.h"
#include "core/format/timeline_sections.h"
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
    std::vector<std::string> frameNames;  // They follow the graph's own strings.
    pending_ +=
        "],\n" + timelineSections(graph_.traces, graph_.ticks, graph_.samplingInterval() > 0,
                                  [&](const std::string& name) {
                                    frameNames.push_back(name);
                                    return graph_.strings.size() + frameNames.size() - 1;
                                  });
    isInSection_ = false;
    begin("locations");
    for (const Location& at : graph_.locations)
      row({at.node * kNodeFields, at.scriptId, at.line, at.column});
    if (!graph_.scalars.empty()) begin(kScalarsKey);
    for (const uint32_t number : graph_.scalars) row({number});
    begin("strings");
    for (StringId id = 0; id < graph_.strings.size(); id++) text(graph_.strings[id]);
    for (const std::string& name : frameNames) text(name);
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

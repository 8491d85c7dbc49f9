#include "walker/snapshot/snapshot_output.h"

#include <set>

#include "core/base/text.h"
#include "core/format/snapshot_header.h"
#include "core/format/timeline_sections.h"
#include "core/graph/scalars.h"
#include "walker/failed_check.h"
#include "walker/layout/backing_stores.h"
#include "walker/snapshot/json_output.h"
#include "walker/snapshot/scalar_output.h"
#include "walker/snapshot/string_output.h"
#include "walker/timeline/timeline.h"

namespace heapline::walker {
namespace {

constexpr Node kGcRoots = 1;
constexpr size_t kMaxCountDigits = 12;

class Writer {
 public:
  // `timeline` may be null.
  Writer(GraphView& graph, SnapshotIds ids, Timeline* timeline, ByteSink& sink)
      : graph_(graph),
        heap_(graph.heap),
        ids_(std::move(ids)),
        timeline_(timeline),
        hasStacks_(timeline != nullptr && timeline->stacks.callOf),
        nodeFields_(hasStacks_ ? 7 : 6),
        sink_(sink),
        out_(sink) {
    for (size_t group = 0; group < roots_.size(); group++) findRoots(group);
  }

  void write(const CaptureNotes& notes) {
    // The header has the number of edges. A file gets it afterwards, which saves a pass.
    const bool isCountedFirst = !sink_.canOverwrite();
    const std::string start = headerUpToEdgeCount(notes);
    const uint64_t announced = isCountedFirst ? countAllEdges() : 0;
    const Traces none;
    const Traces& traces = hasStacks_ ? timeline_->stacks.traces : none;
    out_.write(start + padded(announced) + ",\"trace_function_count\":" +
               std::to_string(traces.frames.size()) + "},\n\"nodes\":[");
    const uint64_t edgeCount = writeNodes();
    out_.write("],\n\"edges\":[");
    check(writeEdges() == edgeCount && (!isCountedFirst || announced == edgeCount),
          "two passes disagree on the number of references");
    out_.write("],\n");
    out_.write(
        timelineSections(traces, timeline_ != nullptr ? timeline_->ticks : std::vector<Tick>(),
                         notes.samplingInterval > 0,
                         [&](const std::string& name) { return graph_.names.intern(name); }));
    out_.write(",\n\"locations\":[");
    writeLocations();
    out_.write("],\n" + quote(kScalarsKey) + ":[");
    writeScalars(graph_, out_);
    out_.write("],\n\"strings\":[");
    writeStrings(graph_, ids_, out_);
    out_.write("]}\n");
    out_.flush();
    if (!isCountedFirst) sink_.overwrite(start.size(), padded(edgeCount));
    if (timeline_ != nullptr)
      timeline_->report({nodeCount_, edgeCount, totalBytes_, false, notes, {}});
  }

 private:
  static std::string padded(uint64_t count) {
    std::string text = std::to_string(count);
    text.resize(kMaxCountDigits, ' ');
    return text;
  }

  [[nodiscard]] std::string headerUpToEdgeCount(const CaptureNotes& notes) const {
    BackingStores stores(heap_);
    heap_.forEach(Kind::kArrayBuffer, [&](Word buffer) { stores.of(buffer); });
    return R"({"snapshot":{"heapline":)" + serializeNotes(notes) + R"(,"meta":)" +
           serializeMeta(knownNodeTypeNames(), hasStacks_) + R"(,"node_count":)" +
           std::to_string(uint64_t{heap_.live.endOfNodes()} + stores.count()) + R"(,"edge_count":)";
  }

  // DevTools counts distances from the global objects. As in V8's own snapshots, those are only of
  // contexts that something outside the heap holds, so that a leaked context shows its holder.
  void findRoots(size_t group) {
    for (const Word root : heap_.roots.in(static_cast<RootGroup>(group))) {
      if (!heap_.live.has(root)) continue;
      roots_[group]++;
      if (static_cast<RootGroup>(group) != RootGroup::kStack &&
          heap_.is(root, Kind::kNativeContext) &&
          heap_.is(field(root, offset::kExtension), Kind::kGlobalObject))
        globals_.insert(field(root, offset::kExtension));
    }
  }

  uint64_t countEdges(const Subject& subject, BackingStores& stores) {
    uint64_t count = subject.type.kind == Kind::kArrayBuffer && stores.of(subject.object) ? 1 : 0;
    graph_.forEachEdge<EdgeNames::kLeftOut>(
        subject, [&](EdgeType, uint32_t, Word target) { count += heap_.live.has(target) ? 1 : 0; });
    return count;
  }

  [[nodiscard]] uint64_t countRootEdges() const {
    uint64_t count = 1 + globals_.size() + roots_.size();
    for (const uint64_t inGroup : roots_) count += inGroup;
    return count;
  }

  uint64_t countAllEdges() {
    uint64_t count = countRootEdges();
    BackingStores stores(heap_);
    heap_.forEach([&](Word object) { count += countEdges(graph_.subject(object), stores); });
    return count;
  }

  void writeNode(NodeName name, uint64_t id, uint64_t bytes, uint64_t edges,
                 uint32_t call = kNone) {
    char* end = putNumbers(out_.cursor(), name.type, name.name, id, bytes, edges);
    if (hasStacks_) end = putNumbers(end, call == kNone ? 0 : call + 1);
    *end++ = ',';
    *end++ = '0';
    out_.advanceTo(end);
    nodeCount_++;
    totalBytes_ += bytes;
  }

  // Returns the number of edges.
  [[gnu::flatten]] uint64_t writeNodes() {
    Names& names = graph_.names;
    const auto synthetic = [&](const char* name) {
      return NodeName{NodeType::kSynthetic, names.intern(name)};
    };
    out_.write(std::to_string(static_cast<int>(NodeType::kSynthetic)) + ",0,1,0," +
               std::to_string(1 + globals_.size()) + (hasStacks_ ? ",0,0" : ",0"));
    Node node = kGcRoots;
    writeNode(synthetic("(GC roots)"), ids_.of(node++), 0, roots_.size());
    for (size_t group = 0; group < roots_.size(); group++)
      writeNode(synthetic(kRootGroupNames[group]), ids_.of(node++), 0, roots_[group]);

    uint64_t edgeCount = countRootEdges();
    StringId text = names.firstText();
    Address previousEnd = 0;
    BackingStores counted(heap_);
    heap_.forEach([&](Word object) {
      const Subject subject = graph_.subject(object);
      // A size that is too large, or a word that only looked like an object, runs into a neighbour.
      check(startOf(object) >= previousEnd, "two objects overlap");
      previousEnd = startOf(object) + subject.extent.bytes;
      const Kind kind = subject.type.kind;
      const uint64_t edges = countEdges(subject, counted);
      const NodeName name =
          hasOwnText(kind) ? NodeName{NodeType::kString, text} : graph_.nameOf(subject);
      const uint64_t id = ids_.of(node++);
      const uint64_t bytes = subject.extent.bytes + bytesOutside(subject);
      writeNode(name, id, bytes, edges, hasStacks_ ? timeline_->stacks.callOf(object) : kNone);
      if (timeline_ != nullptr && name.type != NodeType::kNative)
        timeline_->countObject(static_cast<ObjectId>(id), bytes);
      text += hasTextEntry(kind) ? 1 : 0;
      edgeCount += edges;
    });

    // Even ids are for what is not on the heap.
    const NodeName storeName{NodeType::kNative, names.intern("system / JSArrayBufferData")};
    BackingStores stores(heap_);
    heap_.forEach(Kind::kArrayBuffer, [&](Word buffer) {
      const auto store = stores.of(buffer);
      if (!store || !store->isNew) return;
      const uint64_t owner = ids_.of(heap_.live.nodeOf(buffer));
      writeNode(storeName, owner + 1, store->bytes, 0);
      if (timeline_ != nullptr)
        timeline_->countContents(static_cast<ObjectId>(owner), store->bytes);
    });
    return edgeCount;
  }

  [[nodiscard]] uint64_t bytesOutside(const Subject& subject) const {
    if (subject.type.kind != Kind::kExternalString ||
        !heap_.reader.handover.layout.countsExternalStringsBytes)
      return 0;
    const Characters characters = charactersOf(heap_, subject.object);
    return characters.length * (characters.isWide ? 2 : 1);
  }

  // Returns their number.
  [[gnu::flatten]] uint64_t writeEdges() {
    uint64_t count = 1;
    const auto writeEdge = [&](EdgeType type, uint32_t name, uint64_t target) {
      char* at = out_.cursor();
      *at++ = ',';
      *at++ = static_cast<char>('0' + static_cast<int>(type));
      out_.advanceTo(putNumbers(at, name, target * nodeFields_));
      count++;
    };
    const auto writeIfAlive = [&](EdgeType type, uint32_t name, Word target) {
      if (const Node node = isStrong(target) ? heap_.live.nodeOf(target) : kRoot; node != kRoot)
        writeEdge(type, name, node);
    };
    out_.write(std::to_string(static_cast<int>(EdgeType::kElement)) + ",1," +
               std::to_string(kGcRoots * nodeFields_));
    for (const Word global : globals_)
      writeIfAlive(EdgeType::kShortcut, graph_.names.intern("global"), global);
    for (uint32_t group = 1; group <= roots_.size(); group++)
      writeEdge(EdgeType::kElement, group, kGcRoots + group);
    for (size_t group = 0; group < roots_.size(); group++) {
      uint32_t index = 0;
      for (const Word root : heap_.roots.in(static_cast<RootGroup>(group)))
        writeIfAlive(EdgeType::kElement, ++index, root);
    }

    const StringId storeName = graph_.names.intern("backing_store");
    BackingStores stores(heap_);
    heap_.forEach([&](Word object) {
      const Subject subject = graph_.subject(object);
      graph_.forEachEdge<EdgeNames::kGiven>(subject, writeIfAlive);
      if (subject.type.kind != Kind::kArrayBuffer) return;
      if (const auto store = stores.of(object))
        writeEdge(EdgeType::kInternal, storeName,
                  uint64_t{heap_.live.endOfNodes()} + store->number);
    });
    return count;
  }

  void writeLocations() {
    uint64_t node = kFirstHeapNode;
    bool isFirst = true;
    heap_.forEach([&](Word object) {
      const uint64_t position = node++ * nodeFields_;
      if (!isJsObject(heap_.reader.kindOf(object))) return;
      const SourcePosition at = graph_.positionOf(object);
      if (at.scriptId < 0) return;
      char* const start = out_.cursor();
      char* const end = putNumbers(start, position, at.scriptId, at.line, at.column);
      if (std::exchange(isFirst, false)) *start = ' ';
      out_.advanceTo(end);
    });
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const SnapshotIds ids_;
  Timeline* const timeline_;
  const bool hasStacks_;
  const uint64_t nodeFields_;
  uint64_t nodeCount_ = 1;
  uint64_t totalBytes_ = 0;
  ByteSink& sink_;
  JsonOutput out_;
  std::array<uint64_t, kRootGroupNames.size()> roots_{};  // How many of each group are objects.
  std::set<Word> globals_;
};

}  // namespace

void writeSnapshot(GraphView& graph, const CaptureNotes& notes, const IdOrder& ids,
                   ByteSink& sink) {
  Writer(graph, SnapshotIds(graph, ids), nullptr, sink).write(notes);
}

void writeSnapshot(GraphView& graph, const CaptureNotes& notes, const TimelineOrder& order,
                   ByteSink& sink) {
  Timeline timeline(graph, order);
  Writer(graph, SnapshotIds(timeline.takeNumbers()), &timeline, sink).write(notes);
}

}  // namespace heapline::walker

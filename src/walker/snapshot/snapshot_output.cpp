#include "walker/snapshot/snapshot_output.h"

#include <set>

#include "core/base/text.h"
#include "core/format/snapshot_header.h"
#include "core/graph/scalars.h"
#include "walker/failed_check.h"
#include "walker/layout/backing_stores.h"
#include "walker/snapshot/json_output.h"
#include "walker/snapshot/scalar_output.h"
#include "walker/snapshot/string_output.h"

namespace heapline::walker {
namespace {

constexpr uint64_t kNodeFields = 6;
constexpr Node kGcRoots = 1;
constexpr size_t kMaxCountDigits = 12;

class Writer {
 public:
  Writer(GraphView& graph, const IdOrder& ids, ByteSink& sink)
      : graph_(graph), heap_(graph.heap), ids_(graph, ids), sink_(sink), out_(sink) {
    for (size_t group = 0; group < roots_.size(); group++) findRoots(group);
  }

  void write(const CaptureNotes& notes) {
    // The header has the number of edges. A file gets it afterwards, which saves a pass.
    const bool isCountedFirst = !sink_.canOverwrite();
    const std::string start = headerUpToEdgeCount(notes);
    const uint64_t announced = isCountedFirst ? countAllEdges() : 0;
    out_.write(start + padded(announced) + ",\"trace_function_count\":0},\n\"nodes\":[");
    const uint64_t edgeCount = writeNodes();
    out_.write("],\n\"edges\":[");
    check(writeEdges() == edgeCount && (!isCountedFirst || announced == edgeCount),
          "two passes disagree on the number of references");
    out_.write(
        "],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[");
    writeLocations();
    out_.write("],\n" + quote(kScalarsKey) + ":[");
    writeScalars(graph_, out_);
    out_.write("],\n\"strings\":[");
    writeStrings(graph_, ids_, out_);
    out_.write("]}\n");
    out_.flush();
    if (!isCountedFirst) sink_.overwrite(start.size(), padded(edgeCount));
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
           serializeMeta(knownNodeTypeNames(), false) + R"(,"node_count":)" +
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

  void writeNode(NodeName name, uint64_t id, uint64_t bytes, uint64_t edges) {
    char* end = putNumbers(out_.cursor(), name.type, name.name, id, bytes, edges);
    *end++ = ',';
    *end++ = '0';
    out_.advanceTo(end);
  }

  // Returns the number of edges.
  [[gnu::flatten]] uint64_t writeNodes() {
    Names& names = graph_.names;
    const auto synthetic = [&](const char* name) {
      return NodeName{NodeType::kSynthetic, names.intern(name)};
    };
    out_.write(std::to_string(static_cast<int>(NodeType::kSynthetic)) + ",0,1,0," +
               std::to_string(1 + globals_.size()) + ",0");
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
      writeNode(hasOwnText(kind) ? NodeName{NodeType::kString, text} : graph_.nameOf(subject),
                ids_.of(node++), subject.extent.bytes + bytesOutside(subject), edges);
      text += hasTextEntry(kind) ? 1 : 0;
      edgeCount += edges;
    });

    // Even ids are for what is not on the heap.
    const NodeName storeName{NodeType::kNative, names.intern("system / JSArrayBufferData")};
    BackingStores stores(heap_);
    heap_.forEach(Kind::kArrayBuffer, [&](Word buffer) {
      if (const auto store = stores.of(buffer); store && store->isNew)
        writeNode(storeName, ids_.of(heap_.live.nodeOf(buffer)) + 1, store->bytes, 0);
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
      out_.advanceTo(putNumbers(at, name, target * kNodeFields));
      count++;
    };
    const auto writeIfAlive = [&](EdgeType type, uint32_t name, Word target) {
      if (const Node node = isStrong(target) ? heap_.live.nodeOf(target) : kRoot; node != kRoot)
        writeEdge(type, name, node);
    };
    out_.write(std::to_string(static_cast<int>(EdgeType::kElement)) + ",1," +
               std::to_string(kGcRoots * kNodeFields));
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
      const uint64_t position = node++ * kNodeFields;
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
  ByteSink& sink_;
  JsonOutput out_;
  std::array<uint64_t, kRootGroupNames.size()> roots_{};  // How many of each group are objects.
  std::set<Word> globals_;
};

}  // namespace

void writeSnapshot(GraphView& graph, const CaptureNotes& notes, const IdOrder& ids,
                   ByteSink& sink) {
  Writer(graph, ids, sink).write(notes);
}

}  // namespace heapline::walker

#include "walker/census/census_graph.h"

#include <unordered_set>

#include "core/analysis/paths/links.h"
#include "core/format/snapshot_writer.h"
#include "core/graph/graph_builder.h"
#include "walker/census/census_choice.h"
#include "walker/census/census_gauges.h"
#include "walker/census/census_names.h"
#include "walker/census/census_trials.h"
#include "walker/census/waiting_variables.h"
#include "walker/graph/heap_text.h"

namespace heapline::walker {
namespace {

constexpr uint64_t kMinNamedValueBytes = 2048;

// Every field of an object that is shown has a total of its own, so that what grows in one field is
// not mistaken for entries. All entries share one.
class CensusBuilder {
 public:
  CensusBuilder(GraphView& graph, const CensusOrder& order)
      : graph_(graph),
        heap_(graph.heap),
        order_(order),
        tree_(graph, order),
        choice_(graph, tree_, order),
        names_(heap_, order.platformWords),
        gauges_(graph, names_),
        isChosen_(heap_.live.endOfNodes()) {}

  HeapGraph build() {
    addRoots();
    for (const auto& [node, chosen] : choice_.objects) addObject(node, chosen);
    for (const auto& [node, chosen] : choice_.objects) addEdges(node, chosen);
    addFrames();
    attachLoose();
    if (order_.standsAlone()) addWaitingVariables();
    addScripts();
    addUpSmallContents();
    addTotals();
    addKeptInternals();
    if (order_.out != nullptr) order_.out->nextId = choice_.nextId;
    HeapGraph census = out_.finish(tracesOf(order_.profile));
    census.ticks = choice_.ticks;
    census.notes = {.isTimeline = true,
                    .idEpoch = kCensusEpoch,
                    .intervals = std::vector<IntervalNote>(census.ticks.size() - 1)};
    return census;
  }

  [[nodiscard]] uint64_t liveBytes() const { return tree_.allBytes(); }

  [[nodiscard]] std::vector<Trial> tryClaimsOn(const Heap& census) const {
    std::vector<Node> objectOfNode(census.graph.nodeCount(), kNone);
    for (const auto& [node, shown] : shown_) objectOfNode[shown.position] = node;
    return tryCensus(census, objectOfNode, graph_, tree_, names_, order_);
  }

 private:
  struct Shown {
    Node position;
    uint64_t restBytes;  // What hangs from it and has no node yet.
    bool isAttached = false;
    uint64_t contentsBytes = 0;  // Of the Buffers that are folded into it.
  };

  [[nodiscard]] Traces tracesOf(const AllocationProfile& profile) const {
    Traces traces;
    for (const AllocationProfile::Call& call : profile.calls) {
      traces.calls.push_back(
          {static_cast<uint32_t>(call.parent), static_cast<uint32_t>(traces.frames.size())});
      traces.frames.push_back(call.frame);
      traces.frames.back().file = names_.ofScript(call.frame.file);
      traces.frames.back().functionName = names_.ofFunction(call.frame.functionName);
    }
    return traces;
  }

  void addRoots() {
    for (Node node = 0; node < kFirstHeapNode; node++) {
      const char* name = node == kRoot ? "" : node == 1 ? "(GC roots)" : kRootGroupNames[node - 2];
      out_.addNode({NodeType::kSynthetic, name, static_cast<ObjectId>(idOf(node)), 0});
      shown_[node] = {node, node == kRoot ? 0 : tree_.bytesFrom(node), true};
      if (node != kRoot) out_.addEdge(node == 1 ? kRoot : 1, node, node);
    }
  }

  [[nodiscard]] std::string spell(NodeName name, const Subject& subject) const {
    if (name.type == NodeType::kRegExp) return {};
    const std::string text = graph_.names.spell(name.name);
    if (subject.type.kind == Kind::kScript) return names_.ofScript(text);
    if (name.type == NodeType::kClosure || name.type == NodeType::kCode)
      return names_.ofFunction(text);
    return isJsObject(subject.type.kind) ? names_.ofClass(text) : text;
  }

  Node addNode(Word object, ObjectId id, uint64_t bytes, uint32_t call = kNone) {
    const Subject subject = graph_.subject(object);
    const NodeName name =
        hasOwnText(subject.type.kind) ? NodeName{NodeType::kString, 0} : graph_.nameOf(subject);
    const Node position = out_.addNode({name.type, spell(name, subject), id, bytes, call});
    if (const SourcePosition at = graph_.positionOf(object); at.scriptId >= 0) {
      out_.addLocation({position, static_cast<uint32_t>(at.scriptId),
                        static_cast<uint32_t>(at.line), static_cast<uint32_t>(at.column)});
      usedScripts_.insert(at.scriptId);
    }
    return position;
  }

  // Adds a node without a size, which is there only for its name.
  Node addLabel(NodeType type, std::string_view name) {
    return out_.addNode({type, name, choice_.takeId(false), 0});
  }

  // The edge is weak, so that the bytes are no part of what the object holds.
  void addFigure(Node position, const char* name, uint64_t bytes) {
    out_.addEdge(position, EdgeType::kWeak, name,
                 out_.addNode({NodeType::kHidden, "", choice_.takeId(false), bytes}));
  }

  void handOver(Word object, ObjectId id) {
    CensusReturn* out = order_.out;
    if (out != nullptr && tree_.isCertain(heap_.live.nodeOf(object)) &&
        out->count < out->objects.size())
      out->objects[out->count++] = {object, id};
  }

  void addObject(Node node, const Chosen& chosen) {
    const Subject subject = graph_.subject(chosen.object);
    const uint64_t bytes = tree_.ownBytes(subject);
    shown_[node] = {addNode(chosen.object, chosen.id, bytes, chosen.call),
                    tree_.bytesFrom(node) - bytes};
    isChosen_[node] = true;
    if (chosen.sampledBytes > bytes)
      addFigure(shown_[node].position, kSampledBlock, chosen.sampledBytes);
    // V8 trims arrays in place, which a handle to one would not survive.
    if (chosen.isNew && (isJsObject(subject.type.kind) || subject.type.kind == Kind::kContext))
      handOver(chosen.object, chosen.id);
  }

  void link(Node from, EdgeType type, uint32_t name, Node to) {
    if (isNumbered(type))
      return out_.addEdge(from, type == EdgeType::kElement ? names_.ofIndex(name) : name, to, type);
    const std::string text = graph_.names.spell(name);
    if (type == EdgeType::kContext) return out_.addEdge(from, type, names_.ofVariable(text), to);
    out_.addEdge(from, type, type == EdgeType::kProperty ? names_.ofKey(text) : text, to);
  }

  void attach(Shown& parent, Node child) {
    parent.restBytes -= std::min(parent.restBytes, tree_.bytesFrom(child));
    shown_[child].isAttached = true;
  }

  void addEdges(Node node, const Chosen& chosen) {
    const Subject subject = graph_.subject(chosen.object);
    const Kind kind = subject.type.kind;
    const bool isTable = kind >= Kind::kFixedArray && kind <= Kind::kWeakMapTable;
    Shown& self = shown_[node];
    // Only this many fields get a node. That is just enough for core/analysis/paths/links.h to see
    // that the object is a dictionary, whose keys all count as entries.
    uint32_t fieldsLeft =
        !isJsObject(kind)
            ? kNone
            : 1 + (graph_.names.spell(graph_.nameOf(subject).name) == "Object" ? kMaxPlainFields
                                                                               : kMaxFields);
    Word previous = 0;
    uint32_t previousName = 0;
    graph_.forEachEdge<EdgeNames::kGiven>(subject, [&](EdgeType type, uint32_t name, Word target) {
      const Word before = std::exchange(previous, target);
      const uint32_t nameBefore = std::exchange(previousName, name);
      // The position in an array's storage would tell the element's index.
      if (kind == Kind::kFixedArray && order_.platformWords != nullptr)
        name = graph_.names.ofSlot(0);
      const Node child =
          isStrong(target) && type != EdgeType::kWeak ? heap_.live.nodeOf(target) : kRoot;
      if (child == kRoot) return;
      const bool isOwn = tree_.parentOf(child) == node && !tree_.isBeyondDepth(child);
      // An ES module's generator tells which script the module is.
      const bool isBody = kind == Kind::kStruct && heap_.is(target, Kind::kGenerator);
      const bool isEntry = (isTable || isNumbered(type)) && !isBody;
      // An ES module's table has each export's name in the slot before its cell.
      const bool isExport = isOwn && kind == Kind::kHashTable && heap_.isString(before) &&
                            graph_.names.spell(graph_.labelOf(target).name) == "system / Cell";
      if (isExport)
        link(self.position, type, name, addLabel(NodeType::kString, textOf(heap_, before)));
      // A Map's value goes by its key, if that is a word of the code.
      const bool hasKey = isOwn && !isExport && isChosen_[child] && kind == Kind::kHashTable &&
                          name == nameBefore + 1 && heap_.isString(before) &&
                          tree_.bytesFrom(child) >= kMinNamedValueBytes;
      if (hasKey)
        link(self.position, type, nameBefore,
             addLabel(NodeType::kString, names_.ofKey(textOf(heap_, before))));
      if (isChosen_[child]) {
        // An edge outside the holder tree is kept in two cases: to a new entry, because its second
        // holder shares the leak, and to a scope, because that shows which variables a function can
        // see.
        const bool tellsMore =
            isEntry ? choice_.objects[child].isNew
                    : type == EdgeType::kInternal && heap_.is(target, Kind::kContext);
        if (type == EdgeType::kInternal && graph_.names.isPair(name) && (isOwn || tellsMore)) {
          const ObjectId table =
              kind == Kind::kWeakMapTable ? chosen.id : choice_.objects[child].tableId;
          out_.addEdge(self.position, type, Names::spellPair(table), shown_[child].position);
        } else if (isOwn || tellsMore) {
          link(self.position, type, name, shown_[child].position);
        }
        if (isOwn && !shown_[child].isAttached) attach(self, child);
      } else if (isOwn && (isExport || (!isEntry && fieldsLeft > 0)) && !shown_.contains(child)) {
        fieldsLeft--;
        shown_[child] = {addNode(target, choice_.takeId(false), tree_.bytesFrom(child)), 0};
        link(self.position, type, name, shown_[child].position);
        attach(self, child);
        addNumbers(shown_[child].position, target);
      }
    });
    addNumbers(self.position, chosen.object);
    addUnusedRoom(self.position, node, subject);
    if (kind == Kind::kArrayBuffer)
      addContents(self, field(chosen.object, heap_.reader.offsets.bufferBytes));
    if (chosen.isNew && isJsObject(kind)) addKeys(self.position, subject);
  }

  // The edges are weak, so that the numbers are no part of what the object holds.
  void addNumbers(Node position, Word object) {
    const auto numbers =
        order_.standsAlone() ? gauges_.numbersOf(object) : std::vector<NamedNumber>();
    if (numbers.empty()) return;
    const Node all = addLabel(NodeType::kHidden, "");
    out_.addEdge(position, EdgeType::kWeak, kNumbers, all);
    for (const auto& [name, value] : numbers)
      out_.addEdge(all, EdgeType::kWeak, name, addLabel(NodeType::kNumber, value));
  }

  void addUnusedRoom(Node position, Node node, const Subject& subject) {
    if (!order_.standsAlone()) return;
    uint64_t bytes = 0;
    for (const Filling& filling : gauges_.fillingsOf(subject)) {
      if (tree_.parentOf(heap_.live.nodeOf(filling.store)) == node) bytes += filling.unusedBytes;
    }
    if (bytes > 0) addFigure(position, kUnusedRoom, bytes);
  }

  void addContents(Shown& owner, uint64_t allBytes) {
    const uint64_t bytes = std::min(owner.restBytes, allBytes);
    owner.restBytes -= bytes;
    out_.addEdge(owner.position, EdgeType::kInternal, "backing_store",
                 out_.addNode({NodeType::kNative, "system / JSArrayBufferData",
                               choice_.takeId(false), bytes}));
  }

  // Buffers that are too small to be shown have their contents outside the heap all the same.
  void addUpSmallContents() {
    for (auto [node, bytes] : tree_.buffers) {
      if (isChosen_[node]) continue;
      while (!shown_.contains(node)) node = tree_.parentOf(node);
      shown_[node].contentsBytes += bytes;
    }
  }

  // The keys of an object's hidden class tell which literal made it.
  void addKeys(Node position, const Subject& subject) {
    const auto [known, isNew] = shapes_.try_emplace(subject.map.map);
    if (isNew) {
      known->second = addLabel(NodeType::kShape, "system / Map");
      const Node keys = addLabel(NodeType::kShape, "system / DescriptorArray");
      out_.addEdge(known->second, EdgeType::kInternal, "descriptors", keys);
      graph_.forEachEdge<EdgeNames::kLeftOut>(
          graph_.subject(subject.map.map), [&](EdgeType, uint32_t, Word part) {
            if (!heap_.is(part, Kind::kDescriptors)) return;
            graph_.forEachEdge<EdgeNames::kLeftOut>(
                graph_.subject(part), [&](EdgeType, uint32_t, Word key) {
                  if (heap_.isString(key))
                    out_.addEdge(keys, 0,
                                 addLabel(NodeType::kString, names_.ofKey(textOf(heap_, key))));
                });
          });
    }
    out_.addEdge(position, EdgeType::kInternal, "map", known->second);
  }

  // The stack in its own order, with each frame's function and scope. See functionsHolding.
  void addFrames() {
    const Node stack = nodeOfGroup(RootGroup::kStack);
    const std::deque<Word>& roots = heap_.roots.in(RootGroup::kStack);
    bool hasShown = false;
    for (uint32_t at = 0; at + 1 < roots.size(); at++) {
      const Node node = heap_.live.nodeOf(roots[at]);
      if (isChosen_[node] && tree_.parentOf(node) == stack) {
        out_.addEdge(stack, at, shown_[node].position);
        if (!shown_[node].isAttached) attach(shown_[stack], node);
        hasShown = true;
      }
      const bool endsFrame =
          heap_.is(roots[at], Kind::kFunction) && (heap_.is(roots[at + 1], Kind::kContext) ||
                                                   heap_.is(roots[at + 1], Kind::kNativeContext));
      if (!endsFrame || !std::exchange(hasShown, false)) continue;
      out_.addEdge(stack, at, addNode(roots[at], choice_.takeId(false), 0));
      out_.addEdge(stack, at, addLabel(NodeType::kObject, "system / Context"));
    }
  }

  // Gives an edge to each chosen object that has none from its parent yet. Those hang from a root,
  // or from the last link that is shown of a long chain.
  void attachLoose() {
    uint32_t index = 0;
    for (const auto& [node, chosen] : choice_.objects) {
      if (shown_[node].isAttached) continue;
      const Node parent = tree_.parentOf(node);
      if (parent == kRoot) {
        out_.addEdge(kRoot, EdgeType::kShortcut, "global", shown_[node].position);
      } else {
        out_.addEdge(shown_[parent].position, ++index, shown_[node].position);
      }
      attach(shown_[parent], node);
    }
  }

  // An analysis finds a script's name and text through one of its functions.
  void addScripts() {
    std::unordered_map<Word, ObjectId> idOfSource;
    for (const auto [object, id] : order_.named) idOfSource[object] = id;
    std::unordered_set<std::string> names{""};
    heap_.forEach(Kind::kScript, [&](Word script) {
      const auto scriptId = static_cast<int>(integerOf(field(script, offset::kScriptId)));
      const std::string name = textOf(heap_, field(script, offset::kScriptName));
      const Word source = field(script, offset::kSource);
      if ((!names.insert(name).second && !usedScripts_.contains(scriptId)) ||
          !heap_.isString(source))
        return;
      const auto [known, isNew] = idOfSource.try_emplace(source);
      if (isNew) handOver(source, known->second = choice_.takeId(true));
      const Node function = addLabel(NodeType::kClosure, "");
      const Node shared = addLabel(NodeType::kCode, "");
      const Node named = addLabel(NodeType::kCode, names_.ofScript(name));
      out_.addLocation({function, static_cast<uint32_t>(scriptId), 0, 0});
      out_.addEdge(function, EdgeType::kInternal, "shared", shared);
      out_.addEdge(shared, EdgeType::kInternal, "script", named);
      out_.addEdge(named, EdgeType::kInternal, "name", addLabel(NodeType::kString, ""));
      // Nothing leads to these, so the text's bytes are not counted twice.
      const auto [text, isFirst] = sources_.try_emplace(source);
      if (isFirst)
        text->second = out_.addNode(
            {NodeType::kString, "", known->second, graph_.subject(source).extent.bytes});
      out_.addEdge(named, EdgeType::kInternal, "source", text->second);
    });
  }

  void addTotals() {
    for (const auto& [node, shown] : shown_) {
      Node total = shown.position;
      if (shown.restBytes > 0) {
        total = out_.addNode(
            {NodeType::kHidden, "system / Entries", choice_.takeId(false), shown.restBytes});
        out_.addEdge(shown.position, 0, total, EdgeType::kHidden);
      }
      if (shown.contentsBytes > 0) addFigure(total, kFoldedContents, shown.contentsBytes);
    }
  }

  // Gives each new object the total of V8's own objects that it keeps, such as compiled code. These
  // bytes are in the strong roots' total too.
  void addKeptInternals() {
    std::map<Node, uint64_t> bytesByKeeper;
    for (auto [internal, keeper] : tree_.internals) {
      while (keeper >= kFirstHeapNode && !isChosen_[keeper]) keeper = tree_.parentOf(keeper);
      if (keeper >= kFirstHeapNode && choice_.objects[keeper].isNew &&
          tree_.rankOf(internal) == PathRank::kInternal)
        bytesByKeeper[keeper] += tree_.bytesFrom(internal);
    }
    for (const auto& [keeper, bytes] : bytesByKeeper)
      addFigure(shown_[keeper].position, kKeptInternals, bytes);
  }

  // Each is noted on the nearest object that is shown above one of its values.
  void addWaitingVariables() {
    for (const auto& [function, value, bytes] : findWaitingVariables(graph_, tree_)) {
      Node above = heap_.live.nodeOf(value);
      while (!shown_.contains(above)) above = tree_.parentOf(above);
      const Node call = addNode(function, choice_.takeId(false), 0);
      out_.addEdge(shown_[above].position, EdgeType::kWeak, kWaitingCall, call);
      out_.addEdge(call, EdgeType::kWeak, kWaitingCall,
                   addNode(value, choice_.takeId(false), bytes));
    }
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const CensusOrder& order_;
  const HolderTree tree_;
  CensusChoice choice_;
  const CensusNames names_;
  CensusGauges gauges_;
  GraphBuilder out_;
  std::vector<bool> isChosen_;
  std::map<Node, Shown> shown_;
  std::unordered_map<Word, Node> shapes_;
  std::unordered_map<Word, Node> sources_;
  std::unordered_set<int> usedScripts_;
};

}  // namespace

void takeCensus(GraphView& graph, const CensusOrder& order, ByteSink& sink) {
  if (order.out != nullptr) order.out->count = 0;
  Progress progress;
  CensusBuilder builder(graph, order);
  const Heap census(builder.build(), progress);
  if (order.weight != nullptr) order.weight->liveBytes = builder.liveBytes();
  CaptureNotes notes = census.graph.notes.value();
  if (order.triesClaims) notes.trials = builder.tryClaimsOn(census);
  heapline::writeSnapshot(census.graph, notes, sink, progress);
}

}  // namespace heapline::walker

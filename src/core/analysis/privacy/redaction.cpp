#include "core/analysis/privacy/redaction.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/analysis/inspect/values.h"
#include "core/analysis/paths/links.h"
#include "core/base/text.h"
#include "core/base/unique_name.h"
#include "core/graph/edge_rules.h"

namespace heapline {
namespace {

// What a string is used as. One string can be a property's name here and a secret there.
enum class Use : uint8_t { kValue, kProperty, kFunction, kScript, kV8Node, kV8Edge, kCount };

template <typename Intervals>
void redactLabels(Intervals& intervals) {
  for (size_t at = 0; at < intervals.size(); at++) {
    if (auto& label = intervals[at].label) label = "mark " + std::to_string(at + 1);
  }
}

class Redactor {
 public:
  Redactor(HeapGraph& graph, Vocabulary& vocabulary, Progress& progress)
      : graph_(graph),
        vocabulary_(vocabulary),
        progress_(progress),
        pairs_(graph),
        replacements_(size_t{graph.strings.size()} * static_cast<size_t>(Use::kCount)) {
    strings_.add("<dummy>");  // V8's first. It lets 0 mean "not yet" in replacements_.
  }

  void run() {
    progress_.report("redacting", 0);
    // Uses are told by the names of edges, so all are found before any name changes.
    Column<Use> uses(graph_.nodeCount());
    for (const Node node : graph_.nodes()) {
      uses[node] = useOf(node);
      if (hasScatteredElements(node))
        withKeys_.insert({node, graph_.internalTarget(node, "elements")});
      if (uses[node] == Use::kScript) vocabulary_.addScript(std::string(graph_.name(node)));
    }
    for (const Frame& frame : graph_.traces.frames) vocabulary_.addScript(frame.file);
    Column<uint32_t> scalars = redactedScalars();
    // The walker's ids are hashes of paths, from which a short key could be guessed.
    if (graph_.notes && graph_.notes->isFromWalker && !graph_.isTimeline()) renumber();
    for (const Node node : graph_.nodes()) {
      progress_.poll(node);
      redactEdges(node);
      graph_.nodeName[node] = replace(graph_.nodeName[node], uses[node]);
    }
    for (Frame& frame : graph_.traces.frames) redactFrame(frame, vocabulary_);
    if (graph_.notes) redactLabels(graph_.notes->intervals);
    graph_.strings = std::move(strings_);
    graph_.scalars = std::move(scalars);
  }

 private:
  [[nodiscard]] Use useOf(Node node) const {
    switch (graph_.nodeType[node]) {
      case NodeType::kObject:
        return graph_.name(node).starts_with("system / Context") ||
                       graph_.name(node).starts_with("Node / ")
                   ? Use::kV8Node
                   : Use::kFunction;
      case NodeType::kClosure: return Use::kFunction;
      case NodeType::kCode:
        if (graph_.internalTarget(node, "source") != kNone) return Use::kScript;
        return graph_.internalTarget(node, "name_or_scope_info") != kNone ? Use::kFunction
                                                                          : Use::kV8Node;
      case NodeType::kHidden:
      case NodeType::kArray:
      case NodeType::kShape:
      case NodeType::kNative:
      case NodeType::kSynthetic: return Use::kV8Node;
      default: return Use::kValue;
    }
  }

  std::optional<std::string> keep(std::string_view text, Use use) {
    bool isKept = text.empty();
    if (use == Use::kV8Node) return vocabulary_.publicNodeName(text);
    if (use == Use::kProperty) isKept |= vocabulary_.hasProperty(text);
    if (use == Use::kFunction) isKept |= vocabulary_.hasFunction(text);
    if (use == Use::kScript) isKept |= vocabulary_.keepsScript(std::string(text));
    if (use == Use::kV8Edge) isKept |= hasOnly(text, "_ ");
    return isKept ? std::optional<std::string>(text) : std::nullopt;
  }

  // Equal texts get equal names and different ones different names, so shapes stay apart.
  StringId replace(StringId id, Use use) {
    StringId& known =
        replacements_[size_t{id} * static_cast<size_t>(Use::kCount) + static_cast<size_t>(use)];
    if (known != 0) return known;
    if (const auto kept = keep(graph_.strings[id], use)) return known = intern(*kept);
    if (use != Use::kValue) return known = replace(id, Use::kValue);
    // The walker writes a text once for each string that has it.
    Pseudonym& same = pseudonymOf(graph_.strings[id]);
    if (same.text == 0) same.text = strings_.add(kRedacted + ("_" + std::to_string(same.number)));
    return known = same.text;
  }

  struct Pseudonym {
    uint64_t number;
    StringId text = 0;
  };
  Pseudonym& pseudonymOf(std::string_view text) {
    return pseudonyms_.try_emplace(hashText(text), Pseudonym{pseudonyms_.size() + 1000})
        .first->second;
  }

  // Numbers are hidden. A string that is made of others gets the pseudonym of its whole text.
  Column<uint32_t> redactedScalars() {
    const Values values(graph_);
    Column<uint32_t> out;
    const auto put = [&](uint32_t number) { out.push(number); };
    Node latest = 0;
    const auto add = [&](Node node, const Scalar& one) {
      if (node != latest || out.empty())
        Scalar{{}, Scalar::Key::kNextNode, node - latest}.encode(put);
      latest = node;
      one.encode(put);
    };
    for (const Node node : graph_.nodes()) {
      if (isText(graph_.nodeType[node])) {
        const auto text =
            graph_.nodeType[node] == NodeType::kString ? std::nullopt : values.textOf(node);
        if (text)
          add(node, {Scalar::Kind::kDouble,
                     {},
                     Scalar::kPseudonym,
                     0,
                     static_cast<double>(pseudonymOf(*text).number)});
        continue;
      }
      values.forEachScalar(node, [&](Scalar one) {
        if (one.kind == Scalar::Kind::kInteger || one.kind == Scalar::Kind::kDouble)
          one = {Scalar::Kind::kConstant, one.key, one.position, one.name, Scalar::kHiddenNumber};
        one.name = one.key == Scalar::Key::kName ? replace(one.name, Use::kProperty) : kHiddenIndex;
        add(node, one);
      });
    }
    return out;
  }

  // Into a range that another file is unlikely to have, so that DevTools pairs nothing wrongly.
  void renumber() {
    const uint64_t room = (uint64_t{1} << 31U) - graph_.nodeCount();
    const uint64_t first = hashText(uniqueName()) % room;
    for (const Node node : graph_.nodes()) {
      const uint64_t number = node + (graph_.nodeType[node] == NodeType::kSynthetic ? 0 : first);
      graph_.nodeId[node] = static_cast<ObjectId>(2 * number + graph_.nodeId[node] % 2);
    }
  }

  StringId intern(const std::string& text) {
    const auto [entry, isNew] = interned_.try_emplace(text);
    if (isNew) entry->second = strings_.add(text);
    return entry->second;
  }

  [[nodiscard]] bool hasScatteredElements(Node node) const {
    uint32_t elements = 0;
    uint32_t lastIndex = 0;
    for (const Edge edge : graph_.edges(node)) {
      if (graph_.edgeType[edge] != EdgeType::kElement) continue;
      elements++;
      lastIndex = std::max(lastIndex, graph_.edgeName[edge]);
    }
    return graph_.nodeType[node] != NodeType::kSynthetic && areIndexesKeys(elements, lastIndex);
  }

  void redactEdges(Node node) {
    const bool hasKeys = withKeys_.contains(node);
    uint32_t elements = 0;
    for (const Edge edge : graph_.edges(node)) {
      uint32_t& name = graph_.edgeName[edge];
      const EdgeType type = graph_.edgeType[edge];
      if (type == EdgeType::kElement && hasKeys) name = elements++;
      if (isNumbered(type)) continue;
      if (const WeakMapPairs::Pair* pair = pairs_.find(edge)) {
        // The edge's name quotes the key and the value, so it is replaced. DevTools needs only that
        // the two edges of a pair have the same name.
        const size_t number =
            pairNumbers_.try_emplace(pair->identity, pairNumbers_.size()).first->second;
        name = intern(
            "1 / part of key (redacted @" + std::to_string(number) + ") -> value (redacted @" +
            std::to_string(graph_.nodeId[graph_.edgeTarget[edge]]) + ") pair in WeakMap (table @" +
            std::to_string(pair->table == kNone ? pair->tableId : graph_.nodeId[pair->table]) +
            ")");
      } else if (hasKeys && type == EdgeType::kInternal && isDigits(graph_.edgeText(edge))) {
        name = intern(std::to_string(elements++));
      } else {
        name =
            replace(name, type == EdgeType::kProperty || type == EdgeType::kContext ? Use::kProperty
                                                                                    : Use::kV8Edge);
      }
    }
  }

  HeapGraph& graph_;
  Vocabulary& vocabulary_;
  Progress& progress_;
  WeakMapPairs pairs_;
  StringTable strings_;
  std::unordered_set<Node>
      withKeys_;                   // Objects with scattered elements, and the arrays behind them.
  Column<StringId> replacements_;  // By old string and use.
  std::unordered_map<std::string, StringId> interned_;
  std::unordered_map<uint64_t, Pseudonym> pseudonyms_;  // By the hash of their text.
  std::unordered_map<std::string_view, size_t> pairNumbers_;
};

}  // namespace

bool isRedacted(const HeapGraph& graph) {
  bool hasStandIn = false;
  for (const Node node : graph.nodes()) {
    if (graph.nodeType[node] != NodeType::kString || graph.name(node).empty()) continue;
    if (!graph.name(node).starts_with(kRedacted)) return false;
    hasStandIn = true;
  }
  return hasStandIn;
}

void redactFrame(Frame& frame, Vocabulary& vocabulary) {
  const bool isV8s = frame.file.empty() && frame.functionName.starts_with('(') &&
                     hasOnly(frame.functionName, "() _") && frame.line == 0;
  // V8 takes a frame's name from the script's text.
  const bool isFromCode = !frame.file.empty() && vocabulary.keepsScript(frame.file);
  if (!isV8s && !isFromCode && !vocabulary.hasFunction(frame.functionName))
    frame.functionName = kRedacted;
  if (!vocabulary.keepsScript(frame.file)) frame.file = kRedacted;
}

void redact(HeapGraph& graph, Vocabulary& vocabulary, Progress& progress) {
  Redactor(graph, vocabulary, progress).run();
}

void redact(AllocationProfile& profile, Vocabulary& vocabulary) {
  for (const auto& call : profile.calls) vocabulary.addScript(call.frame.file);
  for (auto& call : profile.calls) redactFrame(call.frame, vocabulary);
  redactLabels(profile.notes.intervals);
}

}  // namespace heapline

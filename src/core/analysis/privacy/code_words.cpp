#include "core/analysis/privacy/code_words.h"

#include "core/analysis/privacy/redaction.h"

namespace heapline {
namespace {

// A function's bytecode, its constants and the description of its scope hang from it through V8's
// own structures. What V8 learns while the function runs, such as the keys that it has seen, hangs
// from its closures instead.
void addLiteralsOf(const HeapGraph& graph, Node function, std::vector<bool>& isSeen,
                   Vocabulary& vocabulary) {
  for (std::vector<Node> pending{function}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    for (const Edge edge : graph.edges(node)) {
      const Node target = graph.edgeTarget[edge];
      const NodeType type = graph.nodeType[target];
      const std::string_view link = graph.edgeText(edge);
      if (isSeen[target] || link == "map" || link.starts_with("script")) continue;
      isSeen[target] = true;
      if (type == NodeType::kString) vocabulary.addWord(graph.name(target));
      if (type == NodeType::kCode || type == NodeType::kHidden || type == NodeType::kArray)
        pending.push_back(target);
    }
  }
}

}  // namespace

void addWordsOf(const Heap& heap, Vocabulary& vocabulary, Progress& progress) {
  const HeapGraph& graph = heap.graph;
  // What names such a heap still has were judged where the code was at hand.
  if (isRedacted(graph)) {
    for (StringId id = 0; id < graph.strings.size(); id++) {
      if (!graph.strings[id].starts_with(kRedacted)) vocabulary.addWord(graph.strings[id]);
    }
    return;
  }
  for (const auto& [id, script] : heap.scripts().byId()) {
    progress.throwIfCancelled();
    vocabulary.addScript(script.file);
  }
  std::vector<bool> isSeen(graph.nodeCount());
  for (const Node node : graph.nodes()) {
    progress.poll(node);
    if (graph.nodeType[node] != NodeType::kCode) continue;
    const std::string script = scriptOfFunction(graph, node).file;
    if (!script.starts_with("evalmachine.") && !publicPartOfScriptName(script).empty())
      addLiteralsOf(graph, node, isSeen, vocabulary);
  }
}

}  // namespace heapline

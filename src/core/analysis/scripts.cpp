#include "core/analysis/scripts.h"

namespace heapline {

Script scriptOfFunction(const HeapGraph& graph, Node function) {
  const auto follow = [&](Node from, std::string_view edge) {
    return from == kNone ? kNone : graph.internalTarget(from, edge);
  };
  const Node shared =
      graph.nodeType[function] == NodeType::kClosure ? follow(function, "shared") : function;
  Node script = follow(shared, "script");
  if (script == kNone) script = follow(shared, "script_or_debug_info");
  const Node name = follow(script, "name");
  if (name == kNone || !isText(graph.nodeType[name])) return {};
  // The file is read from the name of the script's node. The string behind the `name` edge has no
  // text if it is a slice of another, or if the capture is redacted.
  std::string_view file = graph.name(script);
  constexpr std::string_view kPrefix = "system / Script / ";
  if (file.starts_with(kPrefix)) file.remove_prefix(kPrefix.size());
  const Node source = follow(script, "source");
  return {std::string(file), source == kNone ? 0 : graph.nodeId[source]};
}

ScriptIndex::ScriptIndex(const HeapGraph& graph) : graph_(graph) {
  for (const Location& at : graph.locations) {
    // In a census, only one function of each script leads to it.
    if (graph.nodeType[at.node] == NodeType::kClosure && byId_[at.scriptId].file.empty())
      byId_[at.scriptId] = scriptOfFunction(graph, at.node);
  }
}

std::optional<Frame> ScriptIndex::originOf(Node node) const {
  const Location* at = graph_.location(node);
  const auto script = at == nullptr ? byId_.end() : byId_.find(at->scriptId);
  if (script == byId_.end()) return std::nullopt;
  return Frame{std::string(graph_.name(node)), script->second.file, at->line + 1, at->column + 1};
}

}  // namespace heapline

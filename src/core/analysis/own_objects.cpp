#include "core/analysis/own_objects.h"

#include "core/analysis/allocations/allocations.h"

namespace heapline {
namespace {

enum class Author : uint8_t { kUnknown, kProgram, kHeapline };

Author authorOfFile(std::string_view file, std::string_view ownFolder) {
  if (file.empty() || file.starts_with("node:")) return Author::kUnknown;
  return isOwnScript(file, ownFolder) ? Author::kHeapline : Author::kProgram;
}

// The file of a function, of an object's constructor, or of a CommonJS module.
std::string_view fileOf(const HeapGraph& graph, const ScriptIndex& scripts, Node node) {
  const NodeType type = graph.nodeType[node];
  if (type != NodeType::kObject && type != NodeType::kClosure) return {};
  if (type == NodeType::kObject && graph.name(node) == "Module") {
    for (const Edge edge : graph.edges(node)) {
      if (graph.edgeType[edge] == EdgeType::kProperty && graph.edgeText(edge) == "filename")
        return graph.name(graph.edgeTarget[edge]);
    }
  }
  const Location* at = graph.location(node);
  const auto script = at == nullptr ? scripts.byId().end() : scripts.byId().find(at->scriptId);
  return script == scripts.byId().end() ? std::string_view() : script->second.file;
}

// Gives `author` to all that `pending` keeps alive, as far as objects that already have one.
void spread(const Heap& heap, std::vector<Node> pending, Author author,
            std::vector<Author>& authors, const Progress& progress) {
  const HeapGraph& graph = heap.graph;
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    progress.poll(node);
    for (const Edge edge : graph.edges(node)) {
      const Node target = graph.edgeTarget[edge];
      if (authors[target] != Author::kUnknown || graph.edgeType[edge] == EdgeType::kWeak) continue;
      authors[target] = author;
      pending.push_back(target);
    }
  }
}

std::vector<Author> authorsByPaths(const Heap& heap, std::string_view ownFolder,
                                   const Progress& progress) {
  const ScriptIndex& scripts = heap.scripts();
  std::vector<Author> authors(heap.graph.nodeCount());
  std::vector<Node> ofProgram;
  std::vector<Node> ofHeapline;
  for (const Node node : heap.graph.nodes()) {
    progress.poll(node);
    authors[node] = node == kRoot ? Author::kProgram
                                  : authorOfFile(fileOf(heap.graph, scripts, node), ownFolder);
    if (authors[node] == Author::kProgram) ofProgram.push_back(node);
    if (authors[node] == Author::kHeapline) ofHeapline.push_back(node);
  }
  spread(heap, std::move(ofProgram), Author::kProgram, authors, progress);
  spread(heap, std::move(ofHeapline), Author::kHeapline, authors, progress);
  return authors;
}

}  // namespace

bool isOwnScript(std::string_view file, std::string_view ownFolder) {
  const auto isIn = [&](std::string_view folder) {
    return !folder.empty() && file.find(folder) != std::string_view::npos;
  };
  return isIn(ownFolder) || isIn("/node_modules/heapline/lib/") ||
         isIn(R"(\node_modules\heapline\lib\)");
}

std::vector<bool> findOwnObjects(const Heap& heap, std::string_view ownFolder,
                                 const Progress& progress) {
  const HeapGraph& graph = heap.graph;
  std::vector<Author> byCall;
  if (!graph.traces.frames.empty()) {
    for (const uint32_t frame : chargedFrames(graph, {}))
      byCall.push_back(authorOfFile(graph.traces.frames[frame].file, ownFolder));
  }
  const std::vector<Author> byPaths = authorsByPaths(heap, ownFolder, progress);
  const BirthFilter everything = heap.bornIn({});
  std::vector<bool> isOwn(graph.nodeCount());
  for (const Node node : graph.nodes()) {
    const uint32_t call = callOf(graph, everything.origin(node));
    const bool hasMaker = call != kNone && byCall[call] != Author::kUnknown;
    isOwn[node] = (hasMaker ? byCall[call] : byPaths[node]) == Author::kHeapline;
  }
  return isOwn;
}

}  // namespace heapline

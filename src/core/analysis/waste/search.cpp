#include "core/analysis/waste/search.h"

#include <algorithm>

#include "core/analysis/own_objects.h"
#include "core/analysis/privacy/redaction.h"
#include "core/analysis/waste/module_files.h"
#include "core/analysis/waste/policy.h"
#include "core/analysis/waste/v8_names.h"

namespace heapline::waste {

Search::Search(const HeapPaths& heapPaths, std::string_view folder, const Progress& jobProgress)
    : paths(heapPaths),
      graph(heapPaths.graph),
      ownFolder(folder),
      progress(jobProgress),
      places(paths, progress, Places::Keys::kOfThisProcess),
      layout(graph),
      isFileRedacted(isRedacted(graph)),
      minRowBytes(std::max(kMinRowBytes, paths.heap.retainedBytes[kRoot] / kMinRowOneIn)) {}

bool Search::isProgramsScript(std::string_view script) const {
  return !script.starts_with(names::kNodeScriptPrefix) && !isOwnScript(script, ownFolder);
}

bool Search::isKeptForTheProgram(Node node) const {
  const Link link = paths.linkInto(node);
  return std::ranges::any_of(names::kFieldsForTheProgram, [&](const names::Field& field) {
    return link.name == field.name && graph.name(paths.tree.parent[node]) == field.className;
  });
}

// The nearest variable decides, by the script that declares it, unless one of the program's classes
// comes first. Node's classes decide nothing, since a program keeps URLs and sockets of its own.
bool Search::isProgramsData(Node node) const {
  bool isInScope = false;
  for (; node != kRoot; node = paths.tree.parent[node]) {
    if (isGlobal(graph, node) || isKeptForTheProgram(node)) return true;
    if (const auto origin = paths.heap.scripts().originOf(node)) {
      if (isProgramsScript(origin->file) && !origin->file.empty()) return true;
      if (isInScope) return isProgramsScript(origin->file);
    }
    // No function leads to the scope, as with an ES module's or with one that is running.
    if (isInScope && !isScope(graph, node)) return true;
    isInScope = isInScope || paths.linkInto(node).kind == Link::Kind::kVariable;
  }
  return false;
}

std::string Search::packageOfVariable(Node node) const {
  while (node != kRoot && paths.linkInto(node).kind != Link::Kind::kVariable) {
    if (isGlobal(graph, node) || isKeptForTheProgram(node)) return {};
    node = paths.tree.parent[node];
  }
  // The function that leads to the variable's scope is in the same file as the variable.
  Node function = paths.tree.parent[node];
  while (isScope(graph, function) && function != kRoot) function = paths.tree.parent[function];
  if (graph.nodeType[function] != NodeType::kClosure) return {};
  const auto file = describeModuleFile(scriptOfFunction(graph, function).file);
  return file ? file->package : std::string();
}

}  // namespace heapline::waste

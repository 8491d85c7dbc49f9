#include "core/analysis/waste/module_loaders.h"

#include <unordered_map>

#include "core/analysis/waste/v8_names.h"

namespace heapline::waste {
namespace {

// The file that a Module names. One from createRequire() is no load, but it does load others.
std::optional<ModuleFile> fileOfModule(const HeapGraph& graph, Node module) {
  const Node name = propertyOf(graph, module, names::kModuleFile);
  const Node flat = name == kNone ? kNone : flatStringOf(graph, name);
  return flat == kNone ? std::nullopt : describeModuleFile(graph.name(flat));
}

}  // namespace

ModuleLoaders::ModuleLoaders(const Search& search, std::span<const LoadedModule> modules) {
  const HeapGraph& graph = search.graph;
  std::unordered_map<Node, const ModuleFile*> fileOfRecord;
  for (const LoadedModule& module : modules) fileOfRecord[module.record] = &module.file;
  const auto noteAllIn = [&](Node list, const ModuleFile& loader) {
    for (const Edge edge : graph.edges(list)) {
      const auto loaded = fileOfRecord.find(graph.edgeTarget[edge]);
      if (loaded != fileOfRecord.end()) note(*loaded->second, loader);
    }
  };
  for (const Node node : graph.nodes()) {
    search.progress.poll(node);
    const bool isCommonJs =
        graph.nodeType[node] == NodeType::kObject && graph.name(node) == names::kCommonJsModule;
    if (!isCommonJs && (!isV8Object(graph, node) || graph.name(node) != names::kEsModule)) continue;
    const auto known = fileOfRecord.find(node);
    const auto file = known != fileOfRecord.end() ? *known->second : fileOfModule(graph, node);
    if (!file) continue;
    if (isCommonJs) {
      const Node children = propertyOf(graph, node, names::kModuleChildren);
      if (children != kNone) noteAllIn(children, *file);
      continue;
    }
    // One of the record's lists has the modules that it imports.
    for (const Edge edge : graph.edges(node)) {
      const Node list = graph.edgeTarget[edge];
      if (graph.nodeType[list] == NodeType::kArray) noteAllIn(list, *file);
    }
  }
}

std::string ModuleLoaders::of(const ModuleFile& file) const {
  const auto found = loaders_.find(keyOf(file));
  return found == loaders_.end() ? std::string() : found->second;
}

ModuleLoaders::Key ModuleLoaders::keyOf(const ModuleFile& file) {
  return {file.package.empty() ? file.path : file.folder, file.isEsModule};
}

// The program's own file is preferred to a package's, since it is the easier one to change.
void ModuleLoaders::note(const ModuleFile& loaded, const ModuleFile& loader) {
  if (keyOf(loaded).first == keyOf(loader).first) return;
  std::string& known = loaders_[keyOf(loaded)];
  if (known.empty() || loader.package.empty()) known = loader.path;
}

}  // namespace heapline::waste

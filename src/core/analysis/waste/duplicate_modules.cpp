#include "core/analysis/waste/duplicate_modules.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/analysis/waste/loaded_modules.h"
#include "core/analysis/waste/module_loaders.h"
#include "core/analysis/waste/policy.h"

namespace heapline::waste {
namespace {

struct Load {
  const LoadedModule* module;
  uint64_t bytes = 0;
  // Why the program could do without it, and the load that would then serve in its place.
  std::optional<Waste::Cause> cause = std::nullopt;
  const Load* original = nullptr;

  [[nodiscard]] const ModuleFile& file() const { return module->file; }
};

// Sets the bytes of each load that `isRemoved`, to what could not be reached if all of those were
// gone. What several of them share counts for the first. O(nodes + edges).
template <typename IsRemoved>
void measure(const Search& search, std::vector<Load>& loads, IsRemoved isRemoved) {
  const HeapGraph& graph = search.graph;
  enum Mark : uint8_t { kUnseen, kRemoved, kSeen };
  Column<Mark> marks(graph.nodeCount());
  const auto partsOf = [](const Load& load) {
    std::vector<Node> parts = load.module->parts;
    if (load.module->exports != kNone) parts.push_back(load.module->exports);
    return parts;
  };
  for (const Load& load : loads) {
    if (!isRemoved(load)) continue;
    for (const Node part : partsOf(load)) marks[part] = kRemoved;
  }
  // A module that only passes on another's exports does not own them.
  for (const Load& load : loads) {
    if (!isRemoved(load) && load.module->exports != kNone) marks[load.module->exports] = kUnseen;
  }

  size_t steps = 0;
  const auto visitFrom = [&](Node start) {
    uint64_t bytes = 0;
    marks[start] = kSeen;
    for (std::vector<Node> pending{start}; !pending.empty();) {
      search.progress.poll(steps++);
      const Node node = pending.back();
      pending.pop_back();
      bytes += graph.nodeBytes[node];
      for (const Edge edge : graph.edges(node)) {
        const Node target = graph.edgeTarget[edge];
        if (marks[target] != kUnseen || graph.edgeType[edge] == EdgeType::kWeak ||
            search.paths.heap.weakMapPairs.isFromTable(node, edge))
          continue;
        marks[target] = kSeen;
        pending.push_back(target);
      }
    }
    return bytes;
  };
  visitFrom(kRoot);
  for (Load& load : loads) {
    if (!isRemoved(load)) continue;
    load.bytes = 0;
    for (const Node part : partsOf(load)) {
      if (marks[part] == kRemoved) load.bytes += visitFrom(part);
    }
  }
}

// The files of a package that were loaded from one folder, in one format.
struct Build {
  std::vector<Load*> loads;
  uint64_t bytes = 0;
};

// The loads of a package that would stay, to which those of its smaller builds are compared.
class Originals {
 public:
  void add(const Load& load) {
    byStem_.emplace(load.file().stem, &load);
    for (const std::string_view name : load.module->functionNames) byFunction_.emplace(name, &load);
  }

  // The one that has the same code, or null.
  [[nodiscard]] const Load* find(const Load& load) const {
    const Overlap overlap = overlapOf(load);
    const auto sameStem = byStem_.find(load.file().stem);
    if (sameStem != byStem_.end() && areBuildsOfOneFile(load, *sameStem->second, overlap))
      return sameStem->second;
    // A package's versions and formats can divide the same code into files differently.
    const bool hasSameFunctions = overlap.shared >= kMinSharedFunctions && overlap.isHalfOrMore();
    return hasSameFunctions && !load.file().package.empty() ? overlap.original : nullptr;
  }

 private:
  // The functions of a load that have real names, and those of them that some original has too.
  struct Overlap {
    size_t named = 0;
    size_t shared = 0;
    const Load* original = nullptr;

    [[nodiscard]] bool isHalfOrMore() const { return 2 * shared >= named; }
  };

  [[nodiscard]] Overlap overlapOf(const Load& load) const {
    Overlap overlap;
    for (const std::string_view name : load.module->functionNames) {
      if (name.size() < kMinFunctionNameLength) continue;
      overlap.named++;
      const auto found = byFunction_.find(name);
      if (found != byFunction_.end() && overlap.shared++ == 0) overlap.original = found->second;
    }
    return overlap;
  }

  // For two files with the same stem. In two folders they are versions of one file, however much it
  // has changed. In one folder they could be unrelated, as lib/config.js and config.mjs are.
  static bool areBuildsOfOneFile(const Load& a, const Load& b, const Overlap& overlap) {
    if (a.file().folder != b.file().folder) return true;
    const auto [shorter, longer] = std::minmax(a.module->sourceBytes, b.module->sourceBytes);
    return longer <= kMaxSizeRatioOfBuilds * shorter && overlap.isHalfOrMore() &&
           (overlap.named > 0 || !a.file().package.empty());
  }

  std::unordered_map<std::string_view, const Load*> byStem_;
  std::unordered_map<std::string_view, const Load*> byFunction_;
};

void markCopiesInPackage(std::vector<Build> builds) {
  std::ranges::stable_sort(builds, std::greater(), &Build::bytes);
  Originals originals;
  for (Build& build : builds) {
    std::ranges::stable_sort(build.loads, std::greater(), &Load::bytes);
    std::unordered_map<std::string_view, const Load*> largestOfFile;
    for (Load* load : build.loads) {
      const auto [largest, isFirst] = largestOfFile.emplace(load->file().path, load);
      load->original = isFirst ? originals.find(*load) : largest->second;
      if (load->original == nullptr) continue;
      const bool isElsewhere = load->original->file().folder != load->file().folder;
      load->cause = !isFirst      ? Waste::Cause::kReloaded
                    : isElsewhere ? Waste::Cause::kSeveralFolders
                                  : Waste::Cause::kSeveralFormats;
    }
    for (const Load* load : build.loads) {
      if (!load->cause) originals.add(*load);
    }
  }
}

// The program's own code counts as one package.
void markCopies(std::vector<Load>& loads) {
  std::map<std::string_view, std::map<std::pair<std::string_view, bool>, Build>> packages;
  for (Load& load : loads) {
    Build& build = packages[load.file().package][{load.file().folder, load.file().isEsModule}];
    build.loads.push_back(&load);
    build.bytes += load.bytes;
  }
  for (auto& [name, byFolderAndFormat] : packages) {
    std::vector<Build> builds;
    for (auto& entry : byFolderAndFormat) builds.push_back(std::move(entry.second));
    markCopiesInPackage(std::move(builds));
  }
}

// The largest copies, each after the file that it is a copy of. One file stands for each folder of
// a package, or for each of its formats.
std::vector<Waste::File> listFiles(Waste::Cause cause, const std::vector<const Load*>& copies,
                                   const ModuleLoaders& loaders) {
  std::vector<Waste::File> files;
  std::map<std::pair<std::string_view, bool>, size_t> positions;
  // Returns null if the list is full.
  const auto entryOf = [&](const ModuleFile& file) -> Waste::File* {
    const bool isByFolder = cause != Waste::Cause::kReloaded && !file.package.empty();
    const std::pair<std::string_view, bool> key(
        isByFolder ? file.folder : file.path,
        cause == Waste::Cause::kSeveralFormats && file.isEsModule);
    if (!positions.contains(key)) {
      if (files.size() == kMaxFilesShown) return nullptr;
      positions[key] = files.size();
      files.push_back(
          {.path = file.path, .isEsModule = file.isEsModule, .loadedBy = loaders.of(file)});
    }
    return &files[positions[key]];
  };
  for (const Load* copy : copies) {
    entryOf(copy->original->file());
    Waste::File* own = entryOf(copy->file());
    if (own != nullptr && cause == Waste::Cause::kReloaded) own->timesLoaded++;
  }
  return files;
}

// What the program uses of a module, for a path to lead to. Node keeps an ES module for good,
// whoever uses it, so there the path leads to its record.
Node findExample(const Search& search, const LoadedModule& module) {
  const auto isUsable = [&](Node node) {
    const NodeType type = search.graph.nodeType[node];
    return type == NodeType::kClosure ||
           (type == NodeType::kObject && !isScope(search.graph, node));
  };
  if (module.file.isEsModule && module.record != kNone) return module.record;
  if (module.exports != kNone && isUsable(module.exports)) return module.exports;
  const auto found = std::ranges::find_if(module.parts, isUsable);
  return found != module.parts.end() ? *found : module.parts.back();
}

}  // namespace

std::vector<Waste> findDuplicateModules(const Search& search) {
  const std::vector<LoadedModule> modules = findLoadedModules(search);
  if (modules.size() < 2) return {};
  std::vector<Load> loads;
  loads.reserve(modules.size());
  for (const LoadedModule& module : modules) loads.push_back({&module});
  measure(search, loads, [](const Load&) { return true; });
  markCopies(loads);
  if (std::ranges::none_of(loads, [](const Load& load) { return load.cause.has_value(); }))
    return {};
  measure(search, loads, [](const Load& load) { return load.cause.has_value(); });

  std::map<std::pair<std::string_view, Waste::Cause>, std::vector<const Load*>> groups;
  for (const Load& load : loads) {
    if (load.cause && load.bytes > 0) groups[{load.file().package, *load.cause}].push_back(&load);
  }
  const ModuleLoaders loaders(search, modules);
  std::vector<Waste> rows;
  for (auto& [key, copies] : groups) {
    Waste row{key.second, Waste::Accuracy::kEstimate};
    for (const Load* copy : copies) row.bytes += copy->bytes;
    if (row.bytes < search.minRowBytes) continue;
    std::ranges::stable_sort(copies, std::greater(), &Load::bytes);
    row.count = copies.size();
    row.example = findExample(search, *copies[0]->module);
    row.holder = {row.example, copies.size() > 1};
    row.package = key.first;
    row.files = listFiles(row.cause, copies, loaders);
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace heapline::waste

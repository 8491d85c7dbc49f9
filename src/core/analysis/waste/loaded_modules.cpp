#include "core/analysis/waste/loaded_modules.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/analysis/waste/v8_names.h"

namespace heapline::waste {
namespace {

// How many references from a Module's exports are followed, to find functions of its own file.
constexpr size_t kMaxExportEdges = 256;
// Deeper than any code nests. It also ends the walk in a file whose scopes form a ring.
constexpr size_t kMaxScopeDepth = 256;

using LoadId = uint32_t;

struct LoadedScript {
  ModuleFile file;
  bool isAlive = false;  // V8's cache keeps scripts of which nothing is in use.
  Node record = kNone;   // Of an ES module.
  std::vector<LoadId> loads = {};
  std::vector<Node> code = {};  // The shared parts of its functions, or an ES module's own objects.
  std::vector<std::string_view> functionNames = {};
};

class Finder {
 public:
  explicit Finder(const Search& search)
      : search_(search), graph_(search.graph), closuresOfShared_(graph_.nodeCount()) {}

  std::vector<LoadedModule> run() {
    forEach(NodeType::kCode, &Finder::noteScript);
    forEach(NodeType::kCode, &Finder::noteSharedPart);
    forEach(NodeType::kClosure, &Finder::countClosure);
    forEach(NodeType::kHidden, &Finder::noteEsModule);
    forEach(NodeType::kNative, &Finder::noteEsModule);  // See isV8Object().
    forEach(NodeType::kObject, &Finder::noteCommonJsModule);
    addLoadsOfOtherScripts();
    forEach(NodeType::kObject, &Finder::addLoadOfOldScope);
    forEach(NodeType::kClosure, &Finder::assignClosure);
    for (const auto& [node, script] : scripts_) assignCode(node, script);
    return std::move(loads_);
  }

 private:
  void forEach(NodeType type, void (Finder::*visit)(Node)) {
    for (const Node node : graph_.nodes()) {
      search_.progress.poll(node);
      if (graph_.nodeType[node] == type) (this->*visit)(node);
    }
  }

  [[nodiscard]] Node follow(Node from, std::string_view edge) const {
    return from == kNone ? kNone : graph_.internalTarget(from, edge);
  }

  // Empty if the file has no text for the string.
  [[nodiscard]] std::string_view textOf(Node string) const {
    const Node flat = string == kNone ? kNone : flatStringOf(graph_, string);
    return flat == kNone ? std::string_view() : graph_.name(flat);
  }

  // The script of a SharedFunctionInfo. Null unless the script is one of the program's.
  LoadedScript* scriptOfShared(Node shared) {
    const auto found = scriptOfShared_.find(shared);
    return found == scriptOfShared_.end() ? nullptr : found->second;
  }

  // kNone for the outermost. It is remembered, since a scope can have thousands of edges.
  Node outerScope(Node scope) {
    const auto [known, isNew] = outerScopes_.try_emplace(scope, kNone);
    const Node outer = isNew ? follow(scope, names::kOuterScope) : kNone;
    if (outer != kNone && isScope(graph_, outer)) known->second = outer;
    return known->second;
  }

  // Innermost first.
  std::vector<Node> scopesOf(Node closure) {
    std::vector<Node> scopes;
    for (Node scope = follow(closure, names::kScope);
         scope != kNone && isScope(graph_, scope) && scopes.size() < kMaxScopeDepth;
         scope = outerScope(scope))
      scopes.push_back(scope);
    return scopes;
  }

  LoadId addLoad(LoadedScript* script) {
    loads_.push_back({script->file});
    const auto load = static_cast<LoadId>(loads_.size() - 1);
    loads_[load].record = script->record;
    script->loads.push_back(load);
    return load;
  }

  void noteScript(Node node) {
    if (follow(node, names::kScriptSource) == kNone) return;
    std::string_view name = graph_.name(node);
    if (name.starts_with(names::kScriptPrefix)) name.remove_prefix(names::kScriptPrefix.size());
    const auto file = describeModuleFile(name);
    if (!file || !search_.isProgramsScript(name)) return;
    scripts_.emplace(node, LoadedScript{*file});
    const std::string_view asString = textOf(follow(node, names::kScriptName));
    if (!asString.empty()) scriptNames_[asString] = name;
  }

  void noteSharedPart(Node node) {
    for (const std::string_view edge : names::kScriptEdges) {
      const auto script = scripts_.find(follow(node, edge));
      if (script == scripts_.end()) continue;
      scriptOfShared_[node] = &script->second;
      script->second.code.push_back(node);
      script->second.functionNames.push_back(graph_.name(node));
    }
  }

  void countClosure(Node closure) {
    const Node shared = follow(closure, names::kSharedPart);
    LoadedScript* script = scriptOfShared(shared);
    if (script == nullptr || !search_.isInUse(closure)) return;
    script->isAlive = true;
    closuresOfShared_[shared]++;
  }

  // The module leads to its top-level function, or to the generator that runs it.
  void noteEsModule(Node module) {
    if (graph_.name(module) != names::kEsModule || !search_.isInUse(module)) return;
    for (const Edge edge : graph_.edges(module)) {
      const Node part = graph_.edgeTarget[edge];
      const NodeType type = graph_.nodeType[part];
      const Node function =
          type == NodeType::kObject ? follow(part, names::kGeneratorFunction) : part;
      LoadedScript* script =
          scriptOfShared(type == NodeType::kCode ? part : follow(function, names::kSharedPart));
      if (script == nullptr) continue;
      script->isAlive = true;
      script->record = module;
      script->code.push_back(module);
      addExportCells(module, script->code);
      return;
    }
  }

  // An importer holds an export's cell, and not the module, so the cells count as parts of the
  // module. Its table of exports names them all. Only those that are also in another of its lists
  // are its own: the rest are exports of other modules that it passes on.
  void addExportCells(Node module, std::vector<Node>& cells) const {
    std::unordered_set<Node> named;
    for (const Edge toList : graph_.edges(module)) {
      const Node list = graph_.edgeTarget[toList];
      if (graph_.nodeType[list] != NodeType::kArray) continue;
      for (const Edge edge : graph_.edges(list)) {
        const Node cell = graph_.edgeTarget[edge];
        if (describeLink(graph_, list, edge).kind == Link::Kind::kVariable) {
          named.insert(cell);
        } else if (named.erase(cell) > 0) {
          cells.push_back(cell);
        }
      }
    }
  }

  // The functions from the module's own file that it exports, or that are near its exports.
  std::vector<Node> findExportedFunctions(Node exports, const ModuleFile& file) {
    std::vector<Node> functions;
    std::vector<Node> reached{exports};
    for (size_t next = 0, edges = 0; next < reached.size(); next++) {
      const Node node = reached[next];
      if (graph_.nodeType[node] == NodeType::kClosure) {
        const LoadedScript* script = scriptOfShared(follow(node, names::kSharedPart));
        if (script != nullptr && script->file.path == file.path) functions.push_back(node);
      }
      for (const Edge edge : graph_.edges(node)) {
        if (edges++ >= kMaxExportEdges) break;
        const EdgeType type = graph_.edgeType[edge];
        const Node target = graph_.edgeTarget[edge];
        const bool isObject = graph_.nodeType[target] == NodeType::kObject ||
                              graph_.nodeType[target] == NodeType::kClosure;
        // A function's prototype is V8's, but an instance's has the methods of its class.
        const bool isBuiltIn = graph_.nodeType[target] == NodeType::kClosure &&
                               graph_.edgeText(edge) == names::kPrototype;
        if ((type == EdgeType::kProperty || type == EdgeType::kElement) && isObject && !isBuiltIn)
          reached.push_back(target);
      }
    }
    return functions;
  }

  [[nodiscard]] std::optional<ModuleFile> fileOfCommonJsModule(Node module) const {
    // createRequire() makes a Module that has a file's name, but never loads it.
    const Node isLoaded = propertyOf(graph_, module, names::kModuleIsLoaded);
    if (isLoaded == kNone || spellConstant(graph_, isLoaded) == names::kFalse) return std::nullopt;
    // Redaction replaces the string, but leaves the name of the script that has the same string.
    std::string_view name = textOf(propertyOf(graph_, module, names::kModuleFile));
    if (const auto script = scriptNames_.find(name); script != scriptNames_.end())
      name = script->second;
    return search_.isProgramsScript(name) ? describeModuleFile(name) : std::nullopt;
  }

  void noteCommonJsModule(Node module) {
    if (graph_.name(module) != names::kCommonJsModule || !search_.isInUse(module)) return;
    const auto file = fileOfCommonJsModule(module);
    const Node exports = propertyOf(graph_, module, names::kModuleExports);
    if (!file || exports == kNone) return;
    const std::vector<Node> functions = findExportedFunctions(exports, *file);
    if (functions.empty()) {
      withoutFunctions_.push_back({*file, exports, module, {module}});
      return;
    }
    LoadedScript* script = scriptOfShared(follow(functions[0], names::kSharedPart));
    const LoadId load = addLoad(script);
    loads_[load].exports = exports;
    loads_[load].record = module;
    loads_[load].parts.push_back(module);
    for (const Node function : functions) {
      const std::vector<Node> scopes = scopesOf(function);
      if (scopes.empty() || !loadOfScope_.emplace(scopes.back(), load).second) continue;
      const Node description = follow(scopes.back(), names::kScopeDescription);
      if (description != kNone) scriptOfDescription_[description] = script;
    }
  }

  // A script and a Module that do not lead to each other are one load if they name the same file.
  void addLoadsOfOtherScripts() {
    std::multimap<std::string_view, LoadId> withoutModule;
    for (auto& [node, script] : scripts_) {
      if (script.isAlive && script.loads.empty())
        withoutModule.emplace(script.file.path, addLoad(&script));
    }
    for (LoadedModule& module : withoutFunctions_) {
      const auto match = withoutModule.find(module.file.path);
      if (match == withoutModule.end()) {
        loads_.push_back(std::move(module));
        continue;
      }
      LoadedModule& load = loads_[match->second];
      load.exports = module.exports;
      load.parts = std::move(module.parts);
      if (load.record == kNone) load.record = module.record;
      withoutModule.erase(match);
    }
  }

  // A second instance of a Module's top-level scope is from a load whose own Module is gone.
  void addLoadOfOldScope(Node scope) {
    if (!isScope(graph_, scope) || !search_.isInUse(scope)) return;
    const auto script = scriptOfDescription_.find(follow(scope, names::kScopeDescription));
    if (script != scriptOfDescription_.end() && !loadOfScope_.contains(scope))
      loadOfScope_[scope] = addLoad(script->second);
  }

  void assignClosure(Node closure) {
    const Node shared = follow(closure, names::kSharedPart);
    const LoadedScript* script = scriptOfShared(shared);
    // A function that was made many times comes from the program's work, and would be made anyway.
    if (script == nullptr || !search_.isInUse(closure) ||
        closuresOfShared_[shared] > script->loads.size())
      return;
    const std::vector<Node> scopes = scopesOf(closure);
    const auto ofScope = scopes.empty() ? loadOfScope_.end() : loadOfScope_.find(scopes.back());
    if (ofScope == loadOfScope_.end() && script->loads.size() > 1) return;
    LoadedModule& load = loads_[ofScope == loadOfScope_.end() ? script->loads[0] : ofScope->second];
    load.parts.push_back(closure);
    for (const Node scope : scopes) {
      if (assignedScopes_.insert(scope).second) load.parts.push_back(scope);
    }
  }

  void assignCode(Node node, const LoadedScript& script) {
    if (script.loads.empty()) return;
    for (const LoadId load : script.loads)
      loads_[load].sourceBytes = graph_.nodeBytes[follow(node, names::kScriptSource)];
    LoadedModule& first = loads_[script.loads[0]];
    first.functionNames = script.functionNames;
    if (script.loads.size() > 1) return;
    first.parts.push_back(node);
    first.parts.insert(first.parts.end(), script.code.begin(), script.code.end());
  }

  const Search& search_;
  const HeapGraph& graph_;
  std::vector<LoadedModule> loads_;
  std::vector<LoadedModule> withoutFunctions_;  // Modules whose script is still to be found.
  std::map<Node, LoadedScript> scripts_;
  std::unordered_map<std::string_view, std::string_view> scriptNames_;  // By their strings' text.
  std::unordered_map<Node, LoadedScript*> scriptOfShared_;
  std::unordered_map<Node, LoadedScript*> scriptOfDescription_;  // Of top-level scopes.
  std::unordered_map<Node, LoadId> loadOfScope_;                 // Of top-level scopes.
  std::unordered_map<Node, Node> outerScopes_;
  std::unordered_set<Node> assignedScopes_;
  Column<uint32_t> closuresOfShared_;
};

}  // namespace

std::vector<LoadedModule> findLoadedModules(const Search& search) { return Finder(search).run(); }

}  // namespace heapline::waste

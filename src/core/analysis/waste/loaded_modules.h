// Each time that a file of the program was loaded, with the objects that belong to that load.
//
// A script is not a load. From Node 22, a CommonJS file that is required again reuses its script,
// and a JSON file has none. So loads are also told apart by Node's Module objects, and by the
// scopes that hold a file's top-level variables.
#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/waste/module_files.h"
#include "core/analysis/waste/search.h"

namespace heapline::waste {

struct LoadedModule {
  ModuleFile file;
  Node exports = kNone;  // Of CommonJS. Another module can export the same object.
  Node record = kNone;   // Node's Module object, or V8's record of an ES module, if that is left.
  // What exists because of this load alone: its Module, and the functions and scopes that were made
  // once. Also its script and code, unless another load shares them.
  std::vector<Node> parts = {};
  std::vector<std::string_view> functionNames = {};
  uint64_t sourceBytes = 0;
};

std::vector<LoadedModule> findLoadedModules(const Search& search);

}  // namespace heapline::waste

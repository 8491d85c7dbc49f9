// Which file asked for each copy of a package. That is where a program can change how it is loaded.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>

#include "core/analysis/waste/loaded_modules.h"

namespace heapline::waste {

class ModuleLoaders {
 public:
  // O(nodes + edges).
  ModuleLoaders(const Search& search, std::span<const LoadedModule> modules);

  // A file that loaded this file's package from the same folder, in the same format. For the
  // program's own code, one that loaded this file. Empty if none is known: import() leaves no trace
  // of its caller, nor does an `import` of CommonJS.
  [[nodiscard]] std::string of(const ModuleFile& file) const;

 private:
  using Key = std::pair<std::string, bool>;
  static Key keyOf(const ModuleFile& file);
  void note(const ModuleFile& loaded, const ModuleFile& loader);

  std::map<Key, std::string> loaders_;
};

}  // namespace heapline::waste

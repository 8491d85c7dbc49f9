// What a script's name says about its file and its package.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heapline::waste {

struct ModuleFile {
  std::string path;  // With forward slashes, and without a URL's query, which can carry data.
  bool isEsModule = false;
  std::string package;  // Empty for the program's own code, as is the folder.
  std::string folder;
  // The same for builds of one source file: dist/esm/parse.mjs and lib/parse.cjs are both "parse".
  std::string stem;
};

// Nothing unless the name is an absolute path or a file: URL.
std::optional<ModuleFile> describeModuleFile(std::string_view script);

}  // namespace heapline::waste

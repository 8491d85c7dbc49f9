#include "core/analysis/waste/module_files.h"

#include <algorithm>
#include <array>

#include "core/analysis/privacy/vocabulary.h"

namespace heapline::waste {
namespace {

constexpr size_t kMissing = std::string_view::npos;
constexpr std::string_view kScheme = "file://";
constexpr std::string_view kPackages = "/node_modules/";
// What packages call the folders and the endings of their builds.
constexpr std::array<std::string_view, 11> kBuildNames{
    "build", "cjs", "commonjs", "dist", "es", "esm", "js", "lib", "mjs", "module", "umd"};

bool hasDriveLetter(std::string_view path) { return path.size() > 2 && path.substr(1, 2) == ":/"; }

std::string stemOf(std::string_view path) {
  std::string stem;
  for (size_t start = 0; start < path.size();) {
    const size_t end = std::min(path.find_first_of("/.", start), path.size());
    const std::string_view word = path.substr(start, end - start);
    if (!word.empty() && std::ranges::count(kBuildNames, word) == 0) (stem += '/') += word;
    start = end + 1;
  }
  return stem;
}

// Where the name of the innermost package ends, given where it starts.
size_t endOfPackageName(std::string_view path, size_t start) {
  const size_t slash = path.find('/', start);
  return slash != kMissing && path[start] == '@' ? path.find('/', slash + 1) : slash;
}

}  // namespace

std::optional<ModuleFile> describeModuleFile(std::string_view script) {
  ModuleFile file;
  file.isEsModule = script.starts_with(kScheme);
  file.path = file.isEsModule ? pathOfUrl(script.substr(kScheme.size())) : std::string(script);
  std::ranges::replace(file.path, '\\', '/');
  if (!file.path.starts_with('/') && !hasDriveLetter(file.path)) return std::nullopt;

  if (const size_t packages = file.path.rfind(kPackages); packages != kMissing) {
    const size_t start = packages + kPackages.size();
    if (const size_t end = endOfPackageName(file.path, start); end != kMissing) {
      file.package = file.path.substr(start, end - start);
      file.folder = file.path.substr(0, end);
    }
  }
  file.stem = stemOf(std::string_view(file.path).substr(file.folder.size()));
  return file;
}

}  // namespace heapline::waste

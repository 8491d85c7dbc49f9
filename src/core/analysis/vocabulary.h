// The names that occur in program code. A snapshot does not say where a name came from, so only
// these are known not to be data.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace heapline {

// Decodes what follows `file://`, and leaves out its query and the slash before a drive's letter.
std::string pathOfUrl(std::string_view url);

class Vocabulary {
 public:
  // Takes every identifier, and every short quoted text without spaces, such as 'content-type'.
  void addSource(std::string_view source);
  // A path or a file: URL. Returns whether it is a script that could be read.
  bool addScript(std::string_view script);
  // Whether a script's name is no secret: it is a file here, or one of Node's. Adds the script.
  bool keepsScript(const std::string& script);

  // Also knows the forms that V8 builds from names: `get size`, `a.b`, `<symbol kState>`.
  [[nodiscard]] bool hasProperty(std::string_view name) const;
  [[nodiscard]] bool hasFunction(std::string_view name) const;

 private:
  [[nodiscard]] bool has(std::string_view word) const { return words_.contains(std::string(word)); }

  std::unordered_set<std::string> words_;
  std::unordered_map<std::string, bool> keptScripts_;
};

}  // namespace heapline

// The one rule for private data: a string, a key or a number is the program's data unless it is a
// word of the program's code. Redacted files, censuses, reports and pages all ask this class.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace heapline {

// Decodes what follows `file://`, and leaves out its query and the slash before a drive's letter.
std::string pathOfUrl(std::string_view url);

// Whether a script's text is the program's code: it is Node's, or comes from a file. What a program
// puts together at run time, for `eval` or `vm`, can have data in it.
bool isProgramsCode(std::string_view scriptName);

// A script's name without a URL's query, which can carry data. Empty for a name that is not
// Node's, a path or a place on the web, such as a data: URL.
std::string_view publicPartOfScriptName(std::string_view name);

class Vocabulary {
 public:
  void addWord(std::string_view word);
  // Takes every identifier and number, and every short quoted text, such as
  // 'content-type'.
  void addSource(std::string_view source);
  // For a script that is read in pieces, since a bundle can have tens of megabytes. A piece ends
  // with a space. What may be the start of a quoted text is left in it, for the next to follow.
  void addPiece(std::string& piece);
  // Reads a path or a file: URL, once. What is no script's file is passed over.
  void addScript(const std::string& script);
  // Whether a redacted file may have this script's name.
  bool keepsScript(const std::string& script);

  // A class's name, or one of V8's and Node's for their own structures, without what some of those
  // have appended. Nothing if it is data.
  [[nodiscard]] std::optional<std::string> publicNodeName(std::string_view name) const;
  // What a report may show of a script's name. Empty if that is all data.
  [[nodiscard]] std::string publicScriptName(std::string_view name) const;

  // Also knows the forms that V8 builds from names: `get size`, `a.b`, `<symbol kState>`.
  [[nodiscard]] bool hasProperty(std::string_view name) const;
  [[nodiscard]] bool hasFunction(std::string_view name) const;

 private:
  [[nodiscard]] bool has(std::string_view word) const;
  [[nodiscard]] size_t slotOf(uint64_t hash) const;

  // The words' hashes, by open addressing, with 0 for a free slot. A bundle has millions of words,
  // and each census reads them all, so none may cost an allocation.
  std::vector<uint64_t> hashes_ = std::vector<uint64_t>(1024);
  size_t count_ = 0;
  struct ScriptState {
    bool isRead = false;
    int8_t isKept = -1;  // Negative until it has been asked.
  };
  std::unordered_map<std::string, ScriptState> scripts_;
};

}  // namespace heapline

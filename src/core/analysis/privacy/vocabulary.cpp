#include "core/analysis/privacy/vocabulary.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kMaxQuotedBytes = 60;
constexpr std::string_view kQuotes = "\"'`";
constexpr std::streamsize kPieceBytes = 65'536;
constexpr std::string_view kFileScheme = "file://";

bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}
bool isNamePart(char c) { return isLetter(c) || (c >= '0' && c <= '9'); }

// 3_600_000, 36e5 and 0x36ee80 all make the key 3600000.
std::string asKey(std::string literal) {
  constexpr double kLargestIndex = 4'294'967'295;
  std::erase(literal, '_');
  return std::to_string(
      static_cast<uint32_t>(std::min(std::strtod(literal.c_str(), nullptr), kLargestIndex)));
}

uint64_t hashOf(std::string_view word) { return std::hash<std::string_view>()(word) | 1U; }

// Node's library, and what it runs for `node -e` and for a Worker with `eval`.
bool isNamedByNode(std::string_view script) {
  return (script.starts_with("node:") && hasOnly(script, ":/_-")) || script == "[eval]" ||
         script == "[stdin]" || script == "[worker eval]";
}

std::filesystem::path fileOf(std::string_view script) {
  return pathFromUtf8(script.starts_with(kFileScheme) ? pathOfUrl(script.substr(kFileScheme.size()))
                                                      : std::string(script));
}

bool isScriptFile(std::string_view script) {
  std::error_code error;
  return !script.ends_with(".json") && std::filesystem::is_regular_file(fileOf(script), error);
}

}  // namespace

std::string pathOfUrl(std::string_view url) {
  std::string path;
  url = url.substr(0, url.find_first_of("?#"));
  for (size_t at = 0; at < url.size(); at++) {
    unsigned code = 0;
    const bool isEscape =
        url[at] == '%' && at + 2 < url.size() &&
        std::from_chars(&url[at + 1], &url[at + 2] + 1, code, 16).ptr == &url[at + 2] + 1;
    path += isEscape ? static_cast<char>(code) : url[at];
    if (isEscape) at += 2;
  }
  // On Windows, as in file:///C:/app.js.
  if (path.size() > 2 && path[0] == '/' && isLetter(path[1]) && path[2] == ':') path.erase(0, 1);
  return path;
}

bool isProgramsCode(std::string_view scriptName) {
  // Under Yarn's Plug'n'Play, a package's files are inside an archive.
  return isNamedByNode(scriptName) || scriptName.find(".zip/node_modules/") != std::string::npos ||
         isScriptFile(scriptName);
}

std::string_view publicPartOfScriptName(std::string_view name) {
  const std::string_view scheme = name.substr(0, name.find("://"));
  if (scheme != name && hasOnly(scheme, "-")) {
    const std::string_view host = name.substr(0, name.find('/', scheme.size() + 3));
    const bool hasCredentials = host.find('@') != std::string_view::npos;
    return hasCredentials ? std::string_view() : name.substr(0, name.find_first_of("?#"));
  }
  const bool isPath = name.starts_with('/') || (name.size() > 2 && name[1] == ':');
  return isPath || isNamedByNode(name) || name == "evalmachine.<anonymous>" ? name
                                                                            : std::string_view();
}

size_t Vocabulary::slotOf(uint64_t hash) const {
  const size_t mask = hashes_.size() - 1;
  size_t slot = (hash >> 1U) & mask;
  while (hashes_[slot] != 0 && hashes_[slot] != hash) slot = (slot + 1) & mask;
  return slot;
}

bool Vocabulary::has(std::string_view word) const { return hashes_[slotOf(hashOf(word))] != 0; }

void Vocabulary::addWord(std::string_view word) {
  const uint64_t hash = hashOf(word);
  if (std::exchange(hashes_[slotOf(hash)], hash) != 0 || ++count_ < hashes_.size() / 2) return;
  for (const uint64_t kept : std::exchange(hashes_, std::vector<uint64_t>(2 * hashes_.size()))) {
    if (kept != 0) hashes_[slotOf(kept)] = kept;
  }
}

void Vocabulary::addSource(std::string_view source) {
  for (size_t at = 0; at < source.size();) {
    if (source[at] == '"' || source[at] == '\'' || source[at] == '`') {
      const std::string_view rest = source.substr(at + 1, kMaxQuotedBytes + 1);
      const size_t end = rest.find(source[at]);
      if (end != std::string_view::npos && end > 0) addWord(rest.substr(0, end));
    }
    const size_t start = at;
    while (at < source.size() && isNamePart(source[at])) at++;
    if (at == start) {
      at++;
      continue;
    }
    const std::string_view word = source.substr(start, at - start);
    addWord(word);
    if (!isLetter(word[0]) && word.find_first_of("_ex") != std::string_view::npos)
      addWord(asKey(std::string(word)));
  }
}

void Vocabulary::addPiece(std::string& piece) {
  addSource(piece);
  const size_t reach = std::min(piece.size(), kMaxQuotedBytes + 1);
  piece.erase(0, piece.find_first_of(kQuotes, piece.size() - reach));
}

void Vocabulary::addScript(const std::string& script) {
  if (std::exchange(scripts_[script].isRead, true) || !isScriptFile(script)) return;
  addWord(publicPartOfScriptName(script));  // Node's cache of modules has it as a key.
  std::ifstream file(fileOf(script), std::ios::binary);
  for (std::string piece, more; file;) {
    more.resize(kPieceBytes);
    piece.append(more, 0, static_cast<size_t>(file.read(more.data(), kPieceBytes).gcount()));
    if (std::getline(file, more, ' ')) piece.append(more).append(" ");
    addPiece(piece);
  }
}

bool Vocabulary::keepsScript(const std::string& script) {
  int8_t& isKept = scripts_[script].isKept;
  if (isKept < 0) {
    const bool hasQuery =
        script.starts_with(kFileScheme) && publicPartOfScriptName(script) != script;
    isKept = script.empty() || (isProgramsCode(script) && !hasQuery) ? 1 : 0;
  }
  return isKept > 0;
}

std::optional<std::string> Vocabulary::publicNodeName(std::string_view name) const {
  // As DevTools calls a native object whose wrapper is weak.
  constexpr std::string_view kDetached = "Detached ";
  if (name.starts_with("Detached Node / ")) {
    const auto rest = publicNodeName(name.substr(kDetached.size()));
    return rest ? std::optional(std::string(kDetached) + *rest) : std::nullopt;
  }
  for (const std::string_view prefix : {"system / ", "Node / "}) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view kind =
        name.substr(0, name.find_first_of(prefix[0] == 's' ? " (" : "/", prefix.size()));
    if (hasOnly(kind.substr(prefix.size()), " _:<>[]")) return std::string(kind);
  }
  // "(code for parse)" has a function's name in it, and "(object elements)" does not.
  const bool isLabel =
      name.starts_with('(') && name.ends_with(')') && name.find(" for ") == std::string_view::npos;
  const bool isV8s = (isLabel || name.starts_with("C++ ")) && hasOnly(name, "() -+_");
  return isV8s || hasFunction(name) ? std::optional<std::string>(name) : std::nullopt;
}

std::string Vocabulary::publicScriptName(std::string_view name) const {
  return std::string(has(name) ? name : publicPartOfScriptName(name));
}

bool Vocabulary::hasProperty(std::string_view name) const {
  if (name.starts_with("get ") || name.starts_with("set ")) name.remove_prefix(4);
  if (name.starts_with("<symbol") && name.ends_with('>')) {
    name = name.substr(7, name.size() - 8);
    if (name.empty()) return true;
    name.remove_prefix(name.starts_with(" Symbol.") ? 8 : 1);
  }
  if (name.starts_with('#')) name.remove_prefix(1);
  return has(name);
}

bool Vocabulary::hasFunction(std::string_view name) const {
  while (name.starts_with("bound ")) name.remove_prefix(6);
  constexpr std::array<std::string_view, 5> kV8s{"global (global*)", "global (global)", "Object / ",
                                                 "native_bind", "Arguments"};
  if (name.empty() || hasProperty(name) || std::ranges::find(kV8s, name) != kV8s.end()) return true;
  // V8 names a function after what it was assigned to: `module.exports.parse`.
  for (size_t dot = 0; dot != std::string_view::npos; name.remove_prefix(dot + 1)) {
    dot = name.find('.');
    if (!has(name.substr(0, dot))) return false;
  }
  return true;
}

}  // namespace heapline

#include "core/analysis/vocabulary.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kMaxQuotedBytes = 40;

bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}
bool isNamePart(char c) { return isLetter(c) || (c >= '0' && c <= '9'); }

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

void Vocabulary::addSource(std::string_view source) {
  for (size_t at = 0; at < source.size();) {
    if (source[at] == '"' || source[at] == '\'') {
      const std::string_view rest = source.substr(at + 1, kMaxQuotedBytes + 1);
      const size_t end = rest.find_first_of("\"' \n");
      if (end != std::string_view::npos && end > 0 && rest[end] == source[at] &&
          !isDigits(rest.substr(0, end)))
        words_.emplace(rest.substr(0, end));
    }
    const size_t start = at;
    while (at < source.size() && isNamePart(source[at])) at++;
    if (at > start && isLetter(source[start])) words_.emplace(source.substr(start, at - start));
    if (at == start) at++;
  }
}

bool Vocabulary::addScript(std::string_view script) {
  constexpr std::string_view kScheme = "file://";
  // A query can carry data, as when a module is imported anew for each tenant.
  const bool isUrl = script.starts_with(kScheme);
  const auto path =
      pathFromUtf8(isUrl ? pathOfUrl(script.substr(kScheme.size())) : std::string(script));
  std::error_code error;
  if (script.ends_with(".json") || !std::filesystem::is_regular_file(path, error)) return false;
  std::ostringstream source;
  source << std::ifstream(path, std::ios::binary).rdbuf();
  addSource(source.view());
  return !isUrl || script.find_first_of("?#") == std::string_view::npos;
}

bool Vocabulary::keepsScript(const std::string& script) {
  const auto [known, isNew] = keptScripts_.try_emplace(script);
  if (isNew) {
    known->second = script.empty() || (script.starts_with("node:") && hasOnly(script, ":/_-")) ||
                    addScript(script);
  }
  return known->second;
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
  if (name.empty() || hasProperty(name)) return true;
  // V8 names a function after what it was assigned to: `module.exports.parse`.
  for (size_t dot = 0; dot != std::string_view::npos; name.remove_prefix(dot + 1)) {
    dot = name.find('.');
    if (!has(name.substr(0, dot))) return false;
  }
  return true;
}

}  // namespace heapline

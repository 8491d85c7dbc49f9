#include "walker/graph/script_words.h"

#include <unordered_set>

#include "core/base/text.h"
#include "walker/graph/heap_text.h"

namespace heapline::walker {
namespace {

constexpr size_t kPieceLength = 65'536;

void addText(const Characters& source, Vocabulary& vocabulary) {
  std::string piece;
  for (size_t at = 0; at < source.length; at++) {
    const uint16_t unit = source[at];
    if (unit < 0x80)
      piece += static_cast<char>(unit);
    else
      appendUtf8(piece, unit);
    if (unit == ' ' && piece.size() >= kPieceLength) vocabulary.addPiece(piece);
  }
  vocabulary.addSource(piece);
}

bool isNamedLikeModule(std::string_view name) {
  const std::string_view extension = name.substr(name.rfind('.') + 1);
  return (name.starts_with('/') || name.starts_with("file:///")) && extension.size() <= 3 &&
         (extension.ends_with("js") || extension.ends_with("ts"));
}

}  // namespace

void addScriptWords(const LiveHeap& heap, Vocabulary& vocabulary, Vocabulary* ofMissingFiles) {
  // A test runner loads a script again for each test file.
  std::unordered_set<std::string> read;
  heap.forEach(Kind::kScript, [&](Word script) {
    const std::string name = textOf(heap, field(script, offset::kScriptName));
    const Characters source = charactersOf(heap, field(script, offset::kSource));
    if (!read.insert(std::to_string(source.length) + name).second) return;
    if (isProgramsCode(name)) {
      vocabulary.addWord(publicPartOfScriptName(name));
      addText(source, vocabulary);
    } else if (ofMissingFiles != nullptr && isNamedLikeModule(name)) {
      addText(source, *ofMissingFiles);
    }
  });
}

}  // namespace heapline::walker

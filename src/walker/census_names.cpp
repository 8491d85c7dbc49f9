#include "walker/census_names.h"

#include <unordered_set>

#include "core/graph/heap_graph.h"
#include "walker/heap_text.h"

namespace heapline::walker {
namespace {

constexpr size_t kPieceLength = 65'536;

// In pieces, since a bundle can have tens of megabytes. No name or quoted key has a space.
void addScript(const Characters& source, Vocabulary& vocabulary) {
  std::u16string piece;
  for (size_t at = 0; at < source.length; at++) {
    piece += static_cast<char16_t>(source[at]);
    if (at + 1 < source.length && (piece.size() < kPieceLength || source[at] != ' ')) continue;
    vocabulary.addSource(utf8Of(piece));
    piece.clear();
  }
}

}  // namespace

CensusNames::CensusNames(const LiveHeap& heap, bool hidesKeys) {
  if (!hidesKeys) return;
  Vocabulary& vocabulary = vocabulary_.emplace();
  vocabulary.addSource("__proto__");
  std::unordered_set<std::string> read;
  heap.forEach(Kind::kScript, [&](Word script) {
    // Code that the program has put together itself has no file's name, and can have data in it.
    const std::string name = textOf(heap, field(script, offset::kScriptName));
    if (!name.empty() && !name.starts_with("evalmachine.") && read.insert(name).second)
      addScript(charactersOf(heap, field(script, offset::kSource)), vocabulary);
  });
}

std::string CensusNames::ofKey(const std::string& key) const {
  return !vocabulary_ || vocabulary_->hasProperty(key) ? key : kHiddenKey;
}

std::string CensusNames::ofFunction(const std::string& name) const {
  return !vocabulary_ || vocabulary_->hasFunction(name) ? name : "";
}

}  // namespace heapline::walker

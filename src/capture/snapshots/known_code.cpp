#include "capture/snapshots/known_code.h"

#include <platform_words.h>

#include "core/analysis/privacy/redaction.h"

namespace heapline {

Vocabulary platformWords() {
  Vocabulary vocabulary;
  for (std::string_view words : kPlatformWords) {
    for (size_t end = 0; (end = words.find('|')) != std::string_view::npos;) {
      vocabulary.addWord(words.substr(0, end));
      words.remove_prefix(end + 1);
    }
  }
  return vocabulary;
}

void writeRedacted(HeapFile file, const KnownCode& knownCode, ByteSink& sink, Progress& progress) {
  progress.report("reading sources", 0);
  Vocabulary vocabulary = platformWords();
  for (const std::string& script : knownCode.scripts) {
    progress.throwIfCancelled();
    vocabulary.addScript(script);
  }
  if (auto* graph = std::get_if<HeapGraph>(&file)) {
    redact(*graph, vocabulary, progress);
  } else {
    redact(std::get<AllocationProfile>(file), vocabulary);
  }
  writeHeapFile(file, sink, progress);
}

}  // namespace heapline

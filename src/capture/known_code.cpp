#include "capture/known_code.h"

#include "core/analysis/redaction.h"

namespace heapline {

Vocabulary readVocabulary(const KnownCode& knownCode, const Progress& progress) {
  Vocabulary vocabulary;
  vocabulary.addSource(knownCode.source);
  for (const std::string& script : knownCode.scripts) {
    progress.throwIfCancelled();
    vocabulary.addScript(script);
  }
  return vocabulary;
}

void writeRedacted(HeapFile file, const KnownCode& knownCode, ByteSink& sink, Progress& progress) {
  progress.report("reading sources", 0);
  Vocabulary vocabulary = readVocabulary(knownCode, progress);
  if (auto* graph = std::get_if<HeapGraph>(&file)) {
    redact(*graph, vocabulary, progress);
  } else {
    redact(std::get<AllocationProfile>(file), vocabulary);
  }
  writeHeapFile(file, sink, progress);
}

}  // namespace heapline

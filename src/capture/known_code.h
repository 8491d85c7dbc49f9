// Redacts a capture, keeping only the names that occur in the program's code.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/vocabulary.h"
#include "core/format/heap_file.h"

namespace heapline {

// The code whose names survive redaction, besides the scripts that the capture itself names.
struct KnownCode {
  std::string source;
  std::vector<std::string> scripts;
};

Vocabulary readVocabulary(const KnownCode& knownCode, const Progress& progress = {});

// Finishes the sink.
void writeRedacted(HeapFile file, const KnownCode& knownCode, ByteSink& sink, Progress& progress);

}  // namespace heapline

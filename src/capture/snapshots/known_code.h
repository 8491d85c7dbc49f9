// Redacts a capture, keeping only the names that occur in the program's code.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/privacy/vocabulary.h"
#include "core/format/heap_file.h"

namespace heapline {

// The names in Node's library and of V8's built-ins. scripts/platform-words.js lists them when the
// addon is built, so that no JavaScript has to run for them.
Vocabulary platformWords();

// The code whose names survive redaction, besides the scripts that the capture itself names.
struct KnownCode {
  std::vector<std::string> scripts;
};

// Finishes the sink.
void writeRedacted(HeapFile file, const KnownCode& knownCode, ByteSink& sink, Progress& progress);

}  // namespace heapline

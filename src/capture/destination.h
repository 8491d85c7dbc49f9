// A file to write a capture to, with what happens to it on the way: redaction, then gzip.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/shared_text.h"
#include "core/analysis/vocabulary.h"
#include "core/format/heap_file.h"

namespace heapline {

// The code whose names survive redaction, besides the scripts that the capture itself names.
struct KnownCode {
  std::string source;
  std::vector<std::string> scripts;
};

struct Destination {
  std::string file;
  bool gzip = false;
  // Set to redact.
  std::shared_ptr<const KnownCode> knownCode;
  uint64_t maxDirtyBytes = 0;                    // See OutputFile.
  std::shared_ptr<SharedText> memory = nullptr;  // Set to write there, and to no file.
};

Vocabulary readVocabulary(const KnownCode& knownCode, const Progress& progress = {});

// Takes DevTools' JSON. Text that is to be redacted stays in memory until it has been.
// Throws UNWRITABLE.
std::unique_ptr<ByteSink> openDestination(const Destination& destination,
                                          std::string* temporaryFile = nullptr,
                                          int* descriptor = nullptr);

// Reads a file of any kind, and writes it redacted.
void redactFile(std::unique_ptr<ByteSource> source, const Destination& destination,
                Progress& progress);

// Reads a file of any kind, and writes it with other frames: one for each of a timeline's
// functions, or for each of a profile's calls.
void relocateFile(std::unique_ptr<ByteSource> source, const std::vector<Frame>& frames,
                  const Destination& destination, Progress& progress);

}  // namespace heapline

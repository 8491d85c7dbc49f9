// A file to write a capture to, with what happens to it on the way: redaction, then gzip.
#pragma once

#include <memory>
#include <string>

#include "capture/snapshots/known_code.h"
#include "capture/snapshots/shared_text.h"

namespace heapline {

struct Destination {
  std::string file;
  bool gzip = false;
  // Set to redact.
  std::shared_ptr<const KnownCode> knownCode;
  uint64_t maxDirtyBytes = 0;                    // See OutputFile.
  std::shared_ptr<SharedText> memory = nullptr;  // Set to write there, and to no file.
};

// The sink takes DevTools' JSON. Text that is to be redacted stays in memory until finish(), so
// that no secret reaches the disk. The two pointers receive the temporary file's name and
// descriptor, which a forked child needs. Throws UNWRITABLE.
std::unique_ptr<ByteSink> openDestination(const Destination& destination,
                                          std::string* temporaryFile = nullptr,
                                          int* descriptor = nullptr);

}  // namespace heapline

// Writes a changed copy of a capture that is already in a file.
#pragma once

#include <memory>
#include <vector>

#include "capture/snapshots/destination.h"

namespace heapline {

// Reads a file of any kind, and writes it redacted.
void redactFile(std::unique_ptr<ByteSource> source, const Destination& destination,
                Progress& progress);

// Reads a file of any kind, and writes it with other frames: one for each of a timeline's
// functions, or for each of a profile's calls.
void relocateFile(std::unique_ptr<ByteSource> source, const std::vector<Frame>& frames,
                  const Destination& destination, Progress& progress);

}  // namespace heapline

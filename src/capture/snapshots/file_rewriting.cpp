#include "capture/snapshots/file_rewriting.h"

#include "capture/snapshots/gzip.h"

namespace heapline {

void redactFile(std::unique_ptr<ByteSource> source, const Destination& destination,
                Progress& progress) {
  const auto sink = openDestination({destination.file, destination.gzip, nullptr});
  writeRedacted(readHeapFile(gunzipIfNeeded(std::move(source)), progress), *destination.knownCode,
                *sink, progress);
}

void relocateFile(std::unique_ptr<ByteSource> source, const std::vector<Frame>& frames,
                  const Destination& destination, Progress& progress) {
  const auto sink = openDestination(destination);
  HeapFile file = readHeapFile(gunzipIfNeeded(std::move(source)), progress);
  auto* graph = std::get_if<HeapGraph>(&file);
  auto* profile = std::get_if<AllocationProfile>(&file);
  if (frames.size() != (graph != nullptr ? graph->traces.frames.size() : profile->calls.size()))
    throw Error("CORRUPT", "The file changed while it was being read. Try again.");
  if (graph != nullptr) {
    graph->traces.frames = frames;
    if (graph->notes) graph->notes->isSourceMapped = true;
  } else {
    for (size_t at = 0; at < frames.size(); at++) profile->calls[at].frame = frames[at];
    profile->notes.isSourceMapped = true;
  }
  writeHeapFile(file, *sink, progress);
}

}  // namespace heapline

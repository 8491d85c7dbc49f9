#include "capture/destination.h"

#include "capture/gzip.h"
#include "core/analysis/redaction.h"
#include "core/format/output_file.h"
#include "core/format/profile_file.h"
#include "core/format/snapshot_writer.h"

namespace heapline {
namespace {

void write(const HeapFile& file, ByteSink& sink, Progress& progress) {
  if (const auto* graph = std::get_if<HeapGraph>(&file)) {
    writeSnapshot(*graph, sink, progress);
  } else {
    writeProfile(std::get<AllocationProfile>(file), sink);
  }
  sink.finish();
}

void writeRedacted(HeapFile file, const KnownCode& knownCode, ByteSink& sink, Progress& progress) {
  progress.report("reading sources", 0);
  Vocabulary vocabulary = readVocabulary(knownCode, progress);
  if (auto* graph = std::get_if<HeapGraph>(&file)) {
    redact(*graph, vocabulary, progress);
  } else {
    redact(std::get<AllocationProfile>(file), vocabulary);
  }
  write(file, sink, progress);
}

class RedactingSink final : public ByteSink {
 public:
  RedactingSink(std::unique_ptr<ByteSink> sink, std::shared_ptr<const KnownCode> knownCode)
      : sink_(std::move(sink)), knownCode_(std::move(knownCode)) {}
  void write(std::string_view bytes) override { text_->write(bytes); }
  void finish() override {
    Progress progress;
    writeRedacted(readHeapFile(std::move(text_), progress), *knownCode_, *sink_, progress);
  }

 private:
  std::unique_ptr<ByteSink> sink_;
  std::shared_ptr<const KnownCode> knownCode_;
  std::unique_ptr<MemoryPipe> text_ = std::make_unique<MemoryPipe>();
};

}  // namespace

Vocabulary readVocabulary(const KnownCode& knownCode, const Progress& progress) {
  Vocabulary vocabulary;
  vocabulary.addSource(knownCode.source);
  for (const std::string& script : knownCode.scripts) {
    progress.throwIfCancelled();
    vocabulary.addScript(script);
  }
  return vocabulary;
}

std::unique_ptr<ByteSink> openDestination(const Destination& destination,
                                          std::string* temporaryFile, int* descriptor) {
  if (destination.memory) return destination.memory->openSink();
  auto file = std::make_unique<OutputFile>(destination.file, destination.maxDirtyBytes);
  if (temporaryFile != nullptr) *temporaryFile = file->temporaryPath();
  if (descriptor != nullptr) *descriptor = file->descriptor();
  std::unique_ptr<ByteSink> sink = std::move(file);
  if (destination.gzip) sink = gzipInto(std::move(sink));
  if (destination.knownCode)
    sink = std::make_unique<RedactingSink>(std::move(sink), destination.knownCode);
  return sink;
}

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
  write(file, *sink, progress);
}

}  // namespace heapline

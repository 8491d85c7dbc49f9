#include "capture/snapshots/destination.h"

#include "capture/snapshots/gzip.h"
#include "core/format/output_file.h"

namespace heapline {
namespace {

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

}  // namespace heapline

#include "capture/snapshots/snapshot.h"

#include <v8-profiler.h>

#include <exception>

#include "capture/isolate/v8_compat.h"
#include "capture/recorders/memory.h"
#include "core/base/error.h"
#include "core/format/snapshot_header.h"

namespace heapline {
namespace {

// Passes V8's text on, with our notes added to its header.
class NotedStream final : public v8::OutputStream {
 public:
  NotedStream(ByteSink& sink, std::string notes) : sink_(sink), notes_(std::move(notes)) {}

  int GetChunkSize() override { return 256 * 1024; }  // The whole header is in the first chunk.
  void EndOfStream() override {}

  // Never returns kAbort: after that V8 stops emptying its buffer, yet parts of the serializer go
  // on filling it. No exception may pass through V8 either.
  WriteResult WriteAsciiChunk(char* data, int size) override {
    try {
      if (!failure_) write({data, static_cast<size_t>(size)});
    } catch (...) {
      failure_ = std::current_exception();
    }
    return kContinue;
  }

  [[nodiscard]] bool hasTraces() const { return hasTraces_; }
  void rethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void write(std::string_view chunk) {
    if (!std::exchange(started_, true)) {
      hasTraces_ = chunk.find("\"trace_function_count\":0") == std::string_view::npos;
      const size_t header = chunk.find("\"meta\"");
      sink_.write(chunk.substr(0, header));
      sink_.write("\"heapline\":" + notes_ + ",");
      chunk = chunk.substr(header);
    }
    sink_.write(chunk);
  }

  ByteSink& sink_;
  std::string notes_;
  bool started_ = false;
  bool hasTraces_ = true;
  std::exception_ptr failure_;
};

}  // namespace

void streamSnapshot(v8::Isolate* isolate, ObjectIds& ids, CaptureNotes notes, ByteSink& sink) {
  const ObjectIds::Lease lease(ids);
  const OwnCollections own;
  const v8::HandleScope scope(isolate);
  notes.idEpoch = ids.epoch();
  NotedStream stream(sink, serializeNotes(notes));
  const v8::HeapSnapshot* snapshot = compat::takeSnapshot(*isolate->GetHeapProfiler());
  if (snapshot == nullptr) {
    throw Error("CAPTURE_FAILED", "V8 could not take a snapshot. Try again with more memory free.");
  }
  ids.noteAssigned();
  snapshot->Serialize(&stream);
  const_cast<v8::HeapSnapshot*>(snapshot)->Delete();
  ids.noteTracing(stream.hasTraces());
  trimMalloc();
  stream.rethrowFailure();
  sink.finish();
}

}  // namespace heapline

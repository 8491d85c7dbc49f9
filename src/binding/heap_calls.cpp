// Opening and rewriting files, and asking heaps.
#include "binding/calls.h"
#include "binding/heap_handle.h"
#include "binding/job.h"
#include "binding/rows.h"
#include "capture/snapshots/file_rewriting.h"
#include "capture/snapshots/gzip.h"
#include "core/analysis/growth/id_match.h"
#include "core/format/heap_file.h"

namespace heapline {
namespace {

JobResult load(std::unique_ptr<ByteSource> source, Progress& progress) {
  HeapFile file = readHeapFile(gunzipIfNeeded(std::move(source)), progress);
  std::shared_ptr<const Heap> heap;
  if (auto* graph = std::get_if<HeapGraph>(&file))
    heap = std::make_shared<Heap>(std::move(*graph), progress);
  return [heap, json = heap ? heapJson(*heap)
                            : profileJson(std::get<AllocationProfile>(file))](Napi::Env env) {
    Napi::Object result = Napi::Object::New(env);
    result.Set("json", json);
    if (heap) result.Set("handle", makeHandle(env, std::make_shared<HeapHandle>(heap)));
    return result;
  };
}

// (progress, path or a handle from a recorder) → { json, handle? }
Napi::Value open(const Call& call) {
  if (call[1].IsString()) {
    return runJob(call[0], [path = textArgument(call, 1)](Progress& progress) {
      return load(std::make_unique<FileSource>(path), progress);
    });
  }
  return runJob(call[0], [pipe = std::move(handleValue<MemoryPipe>(call[1]))](Progress& progress) {
    return load(std::make_unique<MemoryPipe>(std::move(*pipe)), progress);
  });
}

// (path) → a heap's handle
Napi::Value openLater(const Call& call) {
  return makeHandle(call.Env(), std::make_shared<HeapHandle>(textArgument(call, 0)));
}

// (bytes) → a handle for open
Napi::Value pipeOf(const Call& call) {
  const auto bytes = call[0].As<Napi::Buffer<char>>();
  auto pipe = std::make_shared<MemoryPipe>();
  pipe->write({bytes.Data(), bytes.Length()});
  return makeHandle(call.Env(), std::move(pipe));
}

// (progress, heap) → a handle for areIdsShared, which outlives the heap
Napi::Value summarizeIds(const Call& call) {
  return runJob(call[0], [heap = heapValue(call[1])](Progress& progress) -> JobResult {
    return [ids = std::make_shared<IdSummary>(*heap->open(progress))](Napi::Env env) {
      return makeHandle(env, ids);
    };
  });
}

Napi::Value areIdsShared(const Call& call) {
  return Napi::Boolean::New(
      call.Env(), shareIds(*handleValue<IdSummary>(call[0]), *handleValue<IdSummary>(call[1])));
}

Napi::Value close(const Call& call) {
  handleValue<HeapHandle>(call[0]).reset();
  return {};
}

// (heap, id)
Napi::Value describeObject(const Call& call) {
  Progress progress;
  return Napi::String::New(call.Env(),
                           objectJson(*heapValue(call[0])->open(progress), countArgument(call, 1)));
}

// (progress, heaps, question, arguments as JSON)
Napi::Value ask(const Call& call) {
  return runJob(call[0], [heaps = heapsArgument(call, 1), question = textArgument(call, 2),
                          arguments = textArgument(call, 3)](Progress& progress) {
    std::vector<std::shared_ptr<const Heap>> opened;
    opened.reserve(heaps.size());
    for (const auto& heap : heaps) opened.push_back(heap->open(progress));
    return textResult(answerJson(opened, question, arguments, progress));
  });
}

// Reading empties a pipe, so this fills it again.
std::unique_ptr<ByteSource> copyOf(MemoryPipe& pipe) {
  auto copy = std::make_unique<MemoryPipe>();
  MemoryPipe original = std::exchange(pipe, {});
  std::vector<char> piece(size_t{1} << 16U);
  for (size_t count = 0; (count = original.read(piece)) > 0;) {
    for (MemoryPipe* target : {copy.get(), &pipe}) target->write({piece.data(), count});
  }
  return copy;
}

// (progress, path or a handle from a recorder, output)
Napi::Value redact(const Call& call) {
  const bool isFile = call[1].IsString();
  return runJob(call[0], [file = isFile ? textArgument(call, 1) : "",
                          pipe = isFile ? nullptr : handleValue<MemoryPipe>(call[1]),
                          destination = destinationArgument(call, 2)](Progress& progress) {
    redactFile(pipe ? copyOf(*pipe) : std::make_unique<FileSource>(file), destination, progress);
    return textResult({});
  });
}

// (progress, file, output, frames as JSON)
Napi::Value relocate(const Call& call) {
  return runJob(call[0], [file = textArgument(call, 1), destination = destinationArgument(call, 2),
                          frames = textArgument(call, 3)](Progress& progress) {
    relocateFile(std::make_unique<FileSource>(file), parseFrames(frames), destination, progress);
    return textResult({});
  });
}

}  // namespace

void exportHeaps(Napi::Object exports) {
  exportJobs(exports);
  exportFunction<open>(exports, "open");
  exportFunction<openLater>(exports, "openLater");
  exportFunction<pipeOf>(exports, "pipeOf");
  exportFunction<summarizeIds>(exports, "summarizeIds");
  exportFunction<areIdsShared>(exports, "areIdsShared");
  exportFunction<close>(exports, "close");
  exportFunction<describeObject>(exports, "describeObject");
  exportFunction<ask>(exports, "ask");
  exportFunction<redact>(exports, "redact");
  exportFunction<relocate>(exports, "relocate");
}

}  // namespace heapline

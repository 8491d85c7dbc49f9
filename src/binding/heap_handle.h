// The heap behind a JavaScript `Heap`. A timeline that has just been written is read only when it
// is first asked something, since the open heap takes several times the memory that writing it did.
#pragma once

#include <mutex>

#include "binding/calls.h"
#include "core/analysis/heap.h"
#include "core/format/byte_stream.h"

namespace heapline {

class HeapHandle {
 public:
  explicit HeapHandle(std::shared_ptr<const Heap> heap) : heap_(std::move(heap)) {}
  explicit HeapHandle(const std::string& file) : file_(std::in_place, file) {}

  // On any thread.
  std::shared_ptr<const Heap> open(Progress& progress);

 private:
  std::mutex mutex_;
  std::optional<FileSource> file_;
  std::shared_ptr<const Heap> heap_;
};

using HeapHandles = std::vector<std::shared_ptr<HeapHandle>>;

// Both throw CLOSED. The second takes an array.
std::shared_ptr<HeapHandle> heapValue(Napi::Value handle);
HeapHandles heapsArgument(const Call& call, size_t at);

}  // namespace heapline

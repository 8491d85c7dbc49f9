#include "binding/heap_handle.h"

#include "capture/snapshots/gzip.h"
#include "core/base/error.h"
#include "core/format/heap_file.h"

namespace heapline {

std::shared_ptr<const Heap> HeapHandle::open(Progress& progress) {
  const std::scoped_lock lock(mutex_);
  if (!file_) return heap_;
  HeapFile read = readHeapFile(gunzipIfNeeded(file_->fromStart()), progress);
  auto* graph = std::get_if<HeapGraph>(&read);
  if (graph == nullptr)
    throw Error("UNREADABLE", "The timeline's file has been written over. Record it again.");
  heap_ = std::make_shared<Heap>(std::move(*graph), progress);
  file_.reset();
  return heap_;
}

std::shared_ptr<HeapHandle> heapValue(Napi::Value handle) {
  auto heap = handleValue<HeapHandle>(handle);
  if (!heap) throw Error("CLOSED", "This heap has been closed. Open the file again.");
  return heap;
}

HeapHandles heapsArgument(const Call& call, size_t at) {
  HeapHandles heaps;
  const auto handles = call[at].As<Napi::Array>();
  for (uint32_t item = 0; item < handles.Length(); item++)
    heaps.push_back(heapValue(handles.Get(item)));
  return heaps;
}

}  // namespace heapline

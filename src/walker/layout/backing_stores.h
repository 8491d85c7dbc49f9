// The contents of ArrayBuffers, which are outside the heap and get nodes of their own after it.
#pragma once

#include <optional>
#include <unordered_map>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// Numbers the stores as their buffers come by. Every pass over the heap makes one anew, and gets
// the same numbers.
class BackingStores {
 public:
  struct Store {
    uint32_t number;
    uint64_t bytes;
    bool isNew;
  };

  explicit BackingStores(const LiveHeap& heap) : offsets_(heap.reader.offsets) {}

  // Nothing for an empty or detached buffer.
  std::optional<Store> of(Word buffer) {
    const Address data = field(buffer, offsets_.bufferData);
    const uint64_t bytes = field(buffer, offsets_.bufferBytes);
    if (data == 0 || bytes == 0) return std::nullopt;
    const uint32_t number =
        bytes < kMinSharedBytes ? count_ : byData_.try_emplace(data, count_).first->second;
    const bool isNew = number == count_;
    if (isNew) count_++;
    return Store{number, bytes, isNew};
  }

  [[nodiscard]] uint32_t count() const { return count_; }

 private:
  // Copies of a SharedArrayBuffer have one store. A small one is counted for each, since noting
  // every small store would take more memory than the rest of the walk.
  static constexpr uint64_t kMinSharedBytes = 16384;

  const Offsets& offsets_;
  std::unordered_map<Address, uint32_t> byData_;
  uint32_t count_ = 0;
};

}  // namespace heapline::walker

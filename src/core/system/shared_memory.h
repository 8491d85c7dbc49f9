// Zeroed memory that a forked child shares with its parent. Only the pages that are used count.
#pragma once

#include <cstddef>

namespace heapline {

class SharedMemory {
 public:
  // Throws std::bad_alloc, also on Windows.
  explicit SharedMemory(size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] void* data() const { return data_; }

 private:
  size_t bytes_;
  void* data_ = nullptr;
};

}  // namespace heapline

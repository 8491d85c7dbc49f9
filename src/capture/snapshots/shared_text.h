// Text that a forked child writes and its parent reads, with no file. Pages that are not written
// take no memory.
#pragma once

#include <memory>
#include <string_view>

#include "core/format/byte_stream.h"
#include "core/system/shared_memory.h"

namespace heapline {

class SharedText {
 public:
  explicit SharedText(size_t maxBytes) : memory_(sizeof(size_t) + maxBytes), maxBytes_(maxBytes) {}

  // Starts the text anew. The sink throws CAPTURE_FAILED when it is full.
  std::unique_ptr<ByteSink> openSink();
  [[nodiscard]] std::string_view text() const { return {bytes(), size()}; }

 private:
  class Sink;
  [[nodiscard]] size_t& size() const { return *static_cast<size_t*>(memory_.data()); }
  [[nodiscard]] char* bytes() const { return static_cast<char*>(memory_.data()) + sizeof(size_t); }

  SharedMemory memory_;
  size_t maxBytes_;
};

}  // namespace heapline

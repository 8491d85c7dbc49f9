// What the system and malloc say about this process. A figure that they do not give is missing.
#pragma once

#include <cstdint>
#include <optional>

namespace heapline {

struct ProcessMemory {
  std::optional<uint64_t> mallocUsedBytes;
  std::optional<uint64_t> mallocFreeBytes;  // Resident or not.
  std::optional<uint64_t> mappedFileBytes;  // Resident.
};

// Takes time in proportion to malloc's free blocks.
ProcessMemory readProcessMemory();

}  // namespace heapline

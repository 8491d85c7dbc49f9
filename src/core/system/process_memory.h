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

// glibc adds up its figures by visiting every free block with the arena's lock held. In a
// fragmented process that stops each thread that allocates, for hundreds of milliseconds.
enum class MallocReading : uint8_t {
  kAtOnce,       // For a program that has asked for the figures.
  kAside,        // If it has been slow, a forked child reads them from its copy of the blocks.
  kWithoutFork,  // If it has been slow, they are read seldom, and repeated in between.
};

ProcessMemory readProcessMemory(MallocReading how);
// What is in use. It takes none of our locks, which a thread that the child lacks may have held.
std::optional<uint64_t> readMallocInChild();

}  // namespace heapline

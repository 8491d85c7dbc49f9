// How much more memory this process and its children can take before the kernel kills or throttles
// one. Tests pass another `root`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace heapline {

struct FreeMemory {
  uint64_t bytes;
  std::string limitedBy;  // "the machine" or "the container".
};

// The least of what the machine and every enclosing cgroup, v1 or v2, have left. Cache counts as
// free, unless it has yet to be written. Nothing on a system without /proc.
std::optional<FreeMemory> readFreeMemory(const std::filesystem::path& root = "/");

// What the container uses, cache aside. Nothing unless this process has a cgroup v2 of its own.
std::optional<uint64_t> readContainerBytes(const std::filesystem::path& root = "/");

// What a forked child shares with nobody: its page tables, what it has written, and the old copies
// of what its parent has written. It takes a few milliseconds for each gigabyte.
uint64_t readUnsharedBytes(int pid);

// Of this process. A forked child gets a copy.
uint64_t readPageTableBytes();

// Whether files in that folder stay in memory.
bool isInMemory(const std::filesystem::path& folder);

}  // namespace heapline

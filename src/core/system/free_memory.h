// How much more memory this process and its children can take before the kernel kills one.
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

// The least of what the machine and every enclosing cgroup, v1 or v2, have left. Nothing on a
// system without /proc. Tests pass another `root`.
std::optional<FreeMemory> readFreeMemory(const std::filesystem::path& root = "/");

}  // namespace heapline

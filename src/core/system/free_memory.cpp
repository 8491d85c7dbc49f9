#include "core/system/free_memory.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace heapline {
namespace {

namespace fs = std::filesystem;

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;  // A key of memory.stat. The kernel drops this cache before it kills.
};
constexpr CgroupFiles kVersion1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_inactive_file"};
constexpr CgroupFiles kVersion2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};

// The number after `key`, or the file's first. Nothing for "max".
std::optional<uint64_t> readNumber(const fs::path& file, const std::string& key = {}) {
  std::ifstream in(file);
  for (std::string word; !key.empty() && word != key && in >> word;) {
  }
  uint64_t number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<FreeMemory> readFreeMemory(const fs::path& root) {
  std::optional<FreeMemory> least;
  const auto offer = [&](uint64_t bytes, const char* limitedBy) {
    if (!least || bytes < least->bytes) least = {bytes, limitedBy};
  };
  if (const auto kilobytes = readNumber(root / "proc/meminfo", "MemAvailable:"))
    offer(*kilobytes * 1024, "the machine");

  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    std::istringstream fields(line);
    std::string id;
    std::string controllers;
    std::string group;
    std::getline(std::getline(std::getline(fields, id, ':'), controllers, ':'), group);
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const CgroupFiles& files = controllers.empty() ? kVersion2 : kVersion1;
    // A container may see its own group at the mount's top, under a path that is the host's.
    for (fs::path at = fs::path(group).relative_path();; at = at.parent_path()) {
      const fs::path folder = root / files.mount / at;
      if (const auto limit = readNumber(folder / files.limit)) {
        const uint64_t usage = readNumber(folder / files.usage).value_or(0);
        const uint64_t used =
            usage -
            std::min(usage, readNumber(folder / "memory.stat", files.reclaimable).value_or(0));
        offer(*limit - std::min(*limit, used), "the container");
      }
      if (at.empty()) break;
    }
  }
  return least;
}

}  // namespace heapline

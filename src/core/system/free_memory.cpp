#include "core/system/free_memory.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <sstream>

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

namespace heapline {
namespace {

namespace fs = std::filesystem;

// Each list is of names in the group's folder, or of keys in its memory.stat.
using Names = std::array<const char*, 3>;
struct CgroupVersion {
  const char* mount;
  const char* usage;
  Names limitFiles;
  Names limitKeys;
  Names cacheKeys;  // The kernel takes this back before it kills.
  Names dirtyKeys;  // The part of it that has to reach the disk first.
};
// On ECS and Fargate, the task's limit shows only as the hierarchical one.
constexpr CgroupVersion kVersion1{"sys/fs/cgroup/memory",
                                  "memory.usage_in_bytes",
                                  {"memory.limit_in_bytes"},
                                  {"hierarchical_memory_limit"},
                                  {"total_inactive_file", "total_active_file"},
                                  {"total_dirty", "total_writeback"}};
// Above memory.high nothing is killed, but the whole group is slowed to a crawl.
constexpr CgroupVersion kVersion2{"sys/fs/cgroup",
                                  "memory.current",
                                  {"memory.max", "memory.high"},
                                  {},
                                  {"inactive_file", "active_file", "slab_reclaimable"},
                                  {"file_dirty", "file_writeback"}};

// Nothing for "max".
std::optional<uint64_t> readNumber(const fs::path& file) {
  uint64_t number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

// The lines of a file that have a key and then a number.
class Figures {
 public:
  explicit Figures(const fs::path& file) {
    std::ifstream lines(file);
    std::string key;
    uint64_t number = 0;
    for (std::string line; std::getline(lines, line);) {
      if (std::istringstream(line) >> key >> number) byKey_[key] = number;
    }
  }

  [[nodiscard]] std::optional<uint64_t> find(const char* key) const {
    const auto found = key == nullptr ? byKey_.end() : byKey_.find(key);
    return found == byKey_.end() ? std::nullopt : std::optional(found->second);
  }
  [[nodiscard]] uint64_t sum(const Names& keys) const {
    uint64_t total = 0;
    for (const char* key : keys) total += find(key).value_or(0);
    return total;
  }

 private:
  std::map<std::string, uint64_t> byKey_;
};

uint64_t less(uint64_t bytes, uint64_t taken) { return bytes - std::min(bytes, taken); }

uint64_t usedBy(const fs::path& group, const CgroupVersion& version, const Figures& figures) {
  return less(readNumber(group / version.usage).value_or(0),
              less(figures.sum(version.cacheKeys), figures.sum(version.dirtyKeys)));
}

std::optional<uint64_t> freeIn(const fs::path& group, const CgroupVersion& version) {
  // Version 1 writes "no limit" as the largest number that it can.
  constexpr uint64_t kNoLimit = uint64_t{1} << 62U;
  const Figures figures(group / "memory.stat");
  uint64_t limit = kNoLimit;
  for (const char* file : version.limitFiles) {
    if (file != nullptr) limit = std::min(limit, readNumber(group / file).value_or(kNoLimit));
  }
  for (const char* key : version.limitKeys)
    limit = std::min(limit, figures.find(key).value_or(kNoLimit));
  if (limit == kNoLimit) return std::nullopt;
  return less(limit, usedBy(group, version, figures));
}

}  // namespace

std::optional<FreeMemory> readFreeMemory(const fs::path& root) {
  std::optional<FreeMemory> least;
  const auto offer = [&](uint64_t bytes, const char* limitedBy) {
    if (!least || bytes < least->bytes) least = {bytes, limitedBy};
  };
  if (const auto kilobytes = Figures(root / "proc/meminfo").find("MemAvailable:"))
    offer(*kilobytes * 1024, "the machine");

  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    std::istringstream fields(line);
    std::string id;
    std::string controllers;
    std::string group;
    std::getline(std::getline(std::getline(fields, id, ':'), controllers, ':'), group);
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const CgroupVersion& version = controllers.empty() ? kVersion2 : kVersion1;
    // A container may see its own group at the mount's top, under a path that is the host's.
    for (fs::path at = fs::path(group).relative_path();; at = at.parent_path()) {
      if (const auto bytes = freeIn(root / version.mount / at, version))
        offer(*bytes, "the container");
      if (at.empty()) break;
    }
  }
  return least;
}

// The machine's root cgroup has no memory.current. So if that file is at the top of the mount, this
// process sees a container's group there.
std::optional<uint64_t> readContainerBytes(const fs::path& root) {
  const fs::path group = root / kVersion2.mount;
  if (!readNumber(group / kVersion2.usage)) return std::nullopt;
  return usedBy(group, kVersion2, Figures(group / "memory.stat"));
}

uint64_t readUnsharedBytes(int pid) {
  const fs::path process = "/proc/" + std::to_string(pid);
  return 1024 * (Figures(process / "smaps_rollup").sum({"Private_Dirty:"}) +
                 Figures(process / "status").sum({"VmPTE:"}));
}

uint64_t readPageTableBytes() { return 1024 * Figures("/proc/self/status").sum({"VmPTE:"}); }

bool isInMemory([[maybe_unused]] const fs::path& folder) {
#ifdef __linux__
  struct statfs system {};
  return statfs(folder.c_str(), &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
#else
  return false;
#endif
}

}  // namespace heapline

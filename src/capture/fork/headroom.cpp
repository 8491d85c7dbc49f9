#include "capture/fork/headroom.h"

#include <algorithm>

#include "capture/recorders/memory.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace heapline {
namespace {

constexpr uint64_t kGzipRatio = 4;
constexpr uint64_t kPlentifulCaptures = 16;
// Waiting for the disk is slow, so the file's unwritten pages may take a sixteenth of the free
// memory.
constexpr uint64_t kDirtyShareOfFree = 16;
constexpr uint64_t kMinDirtyBytes = uint64_t{2} << 20U;

}  // namespace

HeapSizes measureHeap(v8::Isolate* isolate) {
  HeapSizes heap;
  for (size_t at = 0; at < isolate->NumberOfHeapSpaces(); at++) {
    v8::HeapSpaceStatistics space;
    isolate->GetHeapSpaceStatistics(&space, at);
    const bool isLarge =
        std::string_view(space.space_name()).find("large") != std::string_view::npos;
    (isLarge ? heap.largeBytes : heap.smallBytes) += space.space_used_size();
  }
  return heap;
}

std::optional<FreeMemory> readHeadroom(const SnapshotOptions& options, int child) {
  std::optional<FreeMemory> free = readFreeMemory();
  const uint64_t limit = options.memoryLimitBytes;
  if (limit == 0) return free;
  std::optional<uint64_t> used = readContainerBytes();
  if (!used)
    used = readRssBytes() + readPageTableBytes() + (child > 0 ? readUnsharedBytes(child) : 0);
  const uint64_t left = limit - std::min(limit, *used);
  return free && free->bytes < left ? free : FreeMemory{left, "the stated limit"};
}

bool isPlentiful(const SnapshotOptions& options, const HeapSizes& heap, const Needs& needs) {
  const std::optional<FreeMemory> memory = readHeadroom(options, 0);
  return !memory || memory->bytes / kPlentifulCaptures > needs.memoryBytes + heap.bytes();
}

uint64_t admit(const SnapshotOrder& order, const HeapSizes& heap, const Needs& needs,
               bool canPause) {
  const std::optional<FreeMemory> memory = readHeadroom(order.options, 0);
  const uint64_t dirtyBytes =
      memory ? std::max(kMinDirtyBytes, memory->bytes / kDirtyShareOfFree) : 0;
  if (order.options.force) return dirtyBytes;

  const auto shortage = [&](uint64_t needed, const std::string& what, uint64_t free) {
    return " of this " + formatBytes(heap.bytes()) + " heap needs about " + formatBytes(needed) +
           " of " + what + " has only " + formatBytes(free) + " free. ";
  };
  const auto refuse = [&](uint64_t needed, const std::string& what, uint64_t free,
                          const std::string& remedy) {
    throw Error("NO_HEADROOM", "A snapshot" + shortage(needed, what, free) + remedy +
                                   ", or try regardless with force: true (HEAPLINE_FORCE=1).");
  };
  const Destination& destination = order.destination;
  if (destination.memory) {
    const uint64_t needed = needs.memoryBytes + needs.reserveBytes;
    if (!memory || memory->bytes >= needed) return 0;
    if (order.tracker)
      refuse(needed, "memory, but " + memory->limitedBy, memory->bytes, "Write it to a file");
    throw Error(
        "NO_HEADROOM",
        "A census" + shortage(needed, "memory, but " + memory->limitedBy, memory->bytes) +
            "Raise the limit, or take a snapshot with `heapline capture`, which needs less.");
  }
  const auto folder = pathFromUtf8(destination.file).parent_path();
  const uint64_t fileBytes = heap.textBytes() / (destination.gzip ? kGzipRatio : 1);
  std::error_code error;
  const auto disk = std::filesystem::space(folder, error);
  if (!error && disk.capacity > 0 && disk.available < fileBytes) {
    refuse(fileBytes, "disk, but the folder of " + destination.file, disk.available,
           "Make room, use gzip or another folder");
  }
  if (!memory) return dirtyBytes;

  const uint64_t working = needs.memoryBytes + std::min(dirtyBytes, fileBytes);
  const uint64_t whilePaused = working + needs.reserveWhilePausedBytes;
  const uint64_t needed = canPause ? whilePaused : working + needs.reserveBytes;
  const std::string what = "memory, but " + memory->limitedBy;
  if (memory->bytes < needed) {
    refuse(needed, what, memory->bytes,
           memory->bytes < whilePaused ? "Capture earlier, raise the limit"
                                       : "Let the program be paused with maxPauseMs "
                                         "(HEAPLINE_MAX_PAUSE=30s), raise the limit");
  }
  if (isInMemory(folder) && memory->bytes < needed + fileBytes) {
    refuse(
        needed + fileBytes, what, memory->bytes,
        "Files in " + folder.string() + " are kept in memory. Choose a folder on a disk, use gzip");
  }
  return dirtyBytes;
}

}  // namespace heapline

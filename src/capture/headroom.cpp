#include "capture/headroom.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/system/free_memory.h"

namespace heapline {
namespace {

// Per byte of heap. See docs/production.md.
constexpr uint64_t kMemoryPerSmallByte = 11;
constexpr uint64_t kMemoryPerLargeByte = 3;
constexpr uint64_t kDiskPerSmallByte = 2;
constexpr uint64_t kGzipRatio = 4;
// Several times what a child takes between two checks.
constexpr uint64_t kReserveBytes = uint64_t{48} << 20U;

}  // namespace

SnapshotNeeds estimateNeeds(v8::Isolate* isolate, const Destination& destination) {
  uint64_t small = 0;
  uint64_t large = 0;
  for (size_t at = 0; at < isolate->NumberOfHeapSpaces(); at++) {
    v8::HeapSpaceStatistics space;
    isolate->GetHeapSpaceStatistics(&space, at);
    (std::string_view(space.space_name()).find("large") == std::string_view::npos ? small
                                                                                  : large) +=
        space.space_used_size();
  }
  const uint64_t textBytes = kDiskPerSmallByte * small + large / 2;
  return {small + large,
          kMemoryPerSmallByte * small + kMemoryPerLargeByte * large +
              (destination.knownCode ? textBytes : 0),
          destination.gzip ? textBytes / kGzipRatio : textBytes};
}

void checkHeadroom(const SnapshotNeeds& needs, const Destination& destination) {
  const auto refuse = [&](uint64_t needed, const std::string& what, uint64_t free,
                          const std::string& remedy) {
    throw Error("NO_HEADROOM", "A snapshot of this " + formatBytes(needs.heapBytes) +
                                   " heap needs about " + formatBytes(needed) + " of " + what +
                                   " has only " + formatBytes(free) + " free. " + remedy +
                                   ", or try regardless with force: true (HEAPLINE_FORCE=1).");
  };
  if (const auto memory = readFreeMemory(); memory && memory->bytes < needs.memoryBytes) {
    refuse(needs.memoryBytes, "memory, but " + memory->limitedBy, memory->bytes,
           "Capture earlier, or raise the limit");
  }
  std::error_code error;
  const auto disk = std::filesystem::space(pathFromUtf8(destination.file).parent_path(), error);
  if (!error && disk.capacity > 0 && disk.available < needs.diskBytes) {
    refuse(needs.diskBytes, "disk, but the folder of " + destination.file, disk.available,
           "Make room, use gzip or another folder");
  }
}

void checkReserve() {
  const auto memory = readFreeMemory();
  if (!memory || memory->bytes >= kReserveBytes) return;
  throw Error(
      "NO_HEADROOM",
      "The snapshot was given up because " + memory->limitedBy + " had only " +
          formatBytes(memory->bytes) +
          " of memory left. This process is unharmed. Capture earlier, or raise the limit.");
}

}  // namespace heapline

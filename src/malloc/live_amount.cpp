#include "malloc/live_amount.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace heapline::native {
namespace {

// Of a larger reservation, only the start is looked at.
constexpr uint64_t kMaxCheckedBytes = uint64_t{64} << 30U;

// From /proc, since systemd's usual filter kills a process that calls mincore().
uint64_t residentBytes(Address start, uint64_t bytes) {
  constexpr uint64_t kIsPresent = uint64_t{1} << 63U;
  const auto pageBytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  const uint64_t pageCount = std::min(bytes, kMaxCheckedBytes) / pageBytes;
  const int pageMap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  std::array<uint64_t, 2048> states{};
  uint64_t resident = 0;
  for (uint64_t page = 0; page < pageCount; page += states.size()) {
    const std::span some(states.data(), std::min<uint64_t>(states.size(), pageCount - page));
    const auto offset = static_cast<off_t>((start / pageBytes + page) * sizeof(uint64_t));
    if (pread(pageMap, some.data(), some.size_bytes(), offset) !=
        static_cast<ssize_t>(some.size_bytes()))
      break;
    resident +=
        std::ranges::count_if(some, [](uint64_t state) { return (state & kIsPresent) != 0; });
  }
  if (pageMap >= 0) close(pageMap);
  return resident * pageBytes;
}

}  // namespace

bool hasEnded(SampleKey key, const Sample& sample) {
  const auto number = static_cast<int>(key.number);
  if (key.kind == NativeKind::kChild) return kill(number, 0) != 0 && errno == ESRCH;
  struct stat status {};
  return (key.kind == NativeKind::kFile || key.kind == NativeKind::kSocket) &&
         (fstat(number, &status) != 0 || status.st_ino != sample.inode);
}

double amountOf(SampleKey key, const Sample& sample) {
  if (!isMemory(key.kind)) return sample.weight;
  return sample.weight * static_cast<double>(key.kind == NativeKind::kMapping
                                                 ? residentBytes(key.number, sample.bytes)
                                                 : sample.bytes);
}

}  // namespace heapline::native

#include "malloc/live_amount.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace heapline::native {
namespace {

// Of a larger reservation, only the start is looked at.
constexpr uint64_t kMaxCheckedBytes = uint64_t{64} << 30U;

uint64_t residentBytes(Address start, uint64_t bytes) {
  const auto pageBytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  const uint64_t pageCount = std::min(bytes, kMaxCheckedBytes) / pageBytes;
  std::array<unsigned char, 16'384> states{};
  uint64_t resident = 0;
  for (uint64_t page = 0; page < pageCount; page += states.size()) {
    const std::span some(states.data(), std::min<uint64_t>(states.size(), pageCount - page));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (mincore(reinterpret_cast<void*>(start + page * pageBytes), some.size() * pageBytes,
                some.data()) != 0)
      break;
    resident += std::ranges::count_if(some, [](unsigned state) { return (state & 1U) != 0; });
  }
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

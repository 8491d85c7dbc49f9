#include "capture/fork/v8_pages.h"

#include "core/base/error.h"
#include "core/system/host.h"

#ifdef __linux__
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>

namespace heapline {
namespace {

// The advice belongs to the process, and a capture at the heap limit can come during another.
// Nothing waits for anything else while it holds this.
std::mutex& adviceMutex() {
  static auto* const mutex = new std::mutex();
  return *mutex;
}

void advise(const std::vector<AddressRange>& ranges, int advice) {
  for (const AddressRange& range : ranges)
    syscall(SYS_madvise, range.start, range.end - range.start, advice);
}

}  // namespace

V8Pages::V8Pages() : betweenFiles_(1) {
  const std::scoped_lock lock(adviceMutex());
  const auto note = [&](const Mapping& mapping) {
    const AddressRange range = mapping.range;
    if (!mapping.isAnonymous && !mapping.isKeptFromChildren) {
      betweenFiles_.back().end = range.start;
      if (betweenFiles_.back().start == range.start) betweenFiles_.pop_back();
      betweenFiles_.push_back({range.end, range.end});
      return;
    }
    betweenFiles_.back().end = range.end;
    if (mapping.isKeptFromChildren) append(ranges_, range);
  };
  if (!forEachMapping(note, Listing::kWithAdvice)) {
    throwIfOutOfDescriptors("CAPTURE_FAILED");
    throw Error("CAPTURE_FAILED",
                "Forking needs /proc/self/smaps, which cannot be read. Mount /proc, or pass "
                "mode: 'inline'.");
  }
}

// V8 has mapped more pages since the list was made, so the advice is taken off all the addresses
// between the mappings of files. madvise() passes over what is not mapped, but would stop at a
// device's memory or an io_uring, which is why those mappings are left out. The newest pages do not
// get their advice back, which only makes later spawns a little slower.
int V8Pages::forkWithThem() const {
  const std::scoped_lock lock(adviceMutex());
  advise(betweenFiles_, MADV_DOFORK);
  const int pid = fork();
  const int error = errno;
  if (pid != 0) advise(ranges_, MADV_DONTFORK);
  errno = error;
  return pid;
}

}  // namespace heapline

#else

namespace heapline {

V8Pages::V8Pages() {
  throw Error("UNSUPPORTED", "Forked snapshots need Linux. Pass mode: 'auto' or 'inline'.");
}
int V8Pages::forkWithThem() const { return -1; }

}  // namespace heapline

#endif

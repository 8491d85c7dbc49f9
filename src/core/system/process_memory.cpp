#include "core/system/process_memory.h"

#include <fstream>

#ifdef __GLIBC__
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <mutex>

#include "core/system/descriptors.h"
#include "core/system/shared_memory.h"
#elif defined(__linux__)
#include <unistd.h>
#elif defined(__APPLE__)
#include <malloc/malloc.h>
#endif

namespace heapline {
namespace {

#ifdef __GLIBC__
using Clock = std::chrono::steady_clock;

// A longer reading is a stall.
constexpr auto kQuick = std::chrono::milliseconds(5);
// A process with more than this could be slow at its very first reading.
constexpr uint64_t kSmallProcessBytes = uint64_t{96} << 20U;
// Slow figures are repeated until they are this many times as old as it took to read them.
constexpr int kRestAfterFork = 4;
constexpr int kRestAfterStall = 1000;
constexpr unsigned kLongestChildSeconds = 10;

struct MallocFigures {
  ProcessMemory memory;
  Clock::time_point readAt;
  Clock::duration took;
};

// Looked up at run time, because only glibc 2.33 has the version that counts beyond 4 GB.
template <typename Count>
bool readMallinfo(const char* name, ProcessMemory& memory) {
  struct Info {
    Count arena, freeBlocks, fastBlocks, mappedBlocks, mapped, unused, fastFree, used, free, top;
  };
  // It is looked up once, since a forked child may not get the loader's lock.
  static const auto read = reinterpret_cast<Info (*)()>(dlsym(RTLD_DEFAULT, name));
  if (read == nullptr) return false;
  const Info info = read();
  // All is zero if another allocator has taken malloc's place.
  if (info.arena == 0) return true;
  memory.mallocUsedBytes = uint64_t{info.used} + info.mapped;
  memory.mallocFreeBytes = info.free;
  return true;
}

// By the thread's own clock, so that waiting for a core does not count.
Clock::duration timeOnProcessor() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

MallocFigures readHere() {
  ProcessMemory memory;
  const Clock::duration before = timeOnProcessor();
  if (!readMallinfo<size_t>("mallinfo2", memory)) readMallinfo<unsigned>("mallinfo", memory);
  return {memory, Clock::now(), timeOnProcessor() - before};
}

// V8 keeps its pages from children, so this fork copies little more than malloc's page tables.
std::optional<MallocFigures> readInChild() {
  const SharedMemory shared(sizeof(std::optional<MallocFigures>));
  auto& figures = *new (shared.data()) std::optional<MallocFigures>();
  // The program's handlers must not run in the child: they would write to the program's loop.
  sigset_t signals;
  sigset_t before;
  sigfillset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, &before);
  const int pid = fork();
  if (pid == 0) {
    dropDescriptorsBut(-1, false);
    prctl(PR_SET_NAME, "heapline-child");
    static_cast<void>(std::signal(SIGALRM, SIG_DFL));
    sigdelset(&signals, SIGALRM);
    pthread_sigmask(SIG_SETMASK, &signals, nullptr);
    alarm(kLongestChildSeconds);
    figures = readHere();
    _exit(0);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  while (pid > 0 && waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
  return figures;
}

ProcessMemory readMalloc(MallocReading how, uint64_t anonymousBytes) {
  if (how == MallocReading::kAtOnce) return readHere().memory;
  static auto* const mutex = new std::mutex();  // A thread can be reading while the process exits.
  static std::optional<MallocFigures> last;
  const std::scoped_lock lock(*mutex);
  const bool isQuick = last ? last->took < kQuick : anonymousBytes < kSmallProcessBytes;
  const auto isRested = [&](int factor) {
    return !last || Clock::now() - last->readAt > factor * last->took;
  };
  std::optional<MallocFigures> now;
  if (!isQuick && how == MallocReading::kAside && isRested(kRestAfterFork)) now = readInChild();
  if (!now && (isQuick || isRested(kRestAfterStall))) now = readHere();
  if (now) last = now;
  return last.value_or(MallocFigures()).memory;
}
#endif

}  // namespace

std::optional<uint64_t> readMallocInChild() {
#ifdef __GLIBC__
  return readHere().memory.mallocUsedBytes;
#else
  return std::nullopt;
#endif
}

ProcessMemory readProcessMemory([[maybe_unused]] MallocReading how) {
  ProcessMemory memory;
#ifdef __linux__
  const auto pageBytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  uint64_t residentPages = 0;
  uint64_t filePages = 0;
  const bool isListed = static_cast<bool>(std::ifstream("/proc/self/statm") >> residentPages >>
                                          residentPages >> filePages);
#ifdef __GLIBC__
  memory = readMalloc(how, (residentPages - filePages) * pageBytes);
#endif
  if (isListed) memory.mappedFileBytes = filePages * pageBytes;
#elif defined(__APPLE__)
  const struct mstats statistics = mstats();
  memory.mallocUsedBytes = statistics.bytes_used;
  memory.mallocFreeBytes = statistics.bytes_free;
#endif
  return memory;
}

}  // namespace heapline

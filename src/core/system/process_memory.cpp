#include "core/system/process_memory.h"

#include <fstream>

#ifdef __GLIBC__
#include <dlfcn.h>
#include <unistd.h>
#elif defined(__linux__)
#include <unistd.h>
#elif defined(__APPLE__)
#include <malloc/malloc.h>
#endif

namespace heapline {
namespace {

#ifdef __GLIBC__
// Looked up at run time, because only glibc 2.33 has the version that counts beyond 4 GB.
template <typename Count>
bool readMallinfo(const char* name, ProcessMemory& memory) {
  struct Info {
    Count arena, freeBlocks, fastBlocks, mappedBlocks, mapped, unused, fastFree, used, free, top;
  };
  const auto read = reinterpret_cast<Info (*)()>(dlsym(RTLD_DEFAULT, name));
  if (read == nullptr) return false;
  const Info info = read();
  // All is zero if another allocator has taken malloc's place.
  if (info.arena == 0) return true;
  memory.mallocUsedBytes = uint64_t{info.used} + info.mapped;
  memory.mallocFreeBytes = info.free;
  return true;
}
#endif

}  // namespace

ProcessMemory readProcessMemory() {
  ProcessMemory memory;
#ifdef __GLIBC__
  if (!readMallinfo<size_t>("mallinfo2", memory)) readMallinfo<unsigned>("mallinfo", memory);
#elif defined(__APPLE__)
  const struct mstats statistics = mstats();
  memory.mallocUsedBytes = statistics.bytes_used;
  memory.mallocFreeBytes = statistics.bytes_free;
#endif
#ifdef __linux__
  uint64_t pages = 0;
  if (std::ifstream statm("/proc/self/statm"); statm >> pages >> pages >> pages)
    memory.mappedFileBytes = pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
#endif
  return memory;
}

}  // namespace heapline

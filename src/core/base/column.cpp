#include "core/base/column.h"

#include <cstdlib>
#include <new>

#ifndef _WIN32
#include <sys/mman.h>
#endif

namespace heapline {

#ifndef _WIN32
constexpr size_t kMapFromBytes = size_t{256} << 10U;
#endif

void* allocateZeroed(size_t bytes) {
#ifndef _WIN32
  if (bytes >= kMapFromBytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    // A huge page that the kernel has to compact memory for, or a hypervisor to supply, costs more
    // than it saves on a smaller column.
    constexpr size_t kHugeFromBytes = size_t{64} << 20U;
    if (bytes >= kHugeFromBytes) madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
  }
#endif
  void* memory = std::calloc(bytes, 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void releaseZeroed(void* memory, [[maybe_unused]] size_t bytes) {
#ifndef _WIN32
  if (bytes >= kMapFromBytes) {
    munmap(memory, bytes);
    return;
  }
#endif
  std::free(memory);
}

}  // namespace heapline

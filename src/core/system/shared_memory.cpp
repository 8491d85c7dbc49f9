#include "core/system/shared_memory.h"

#include <new>

#ifndef _WIN32
#include <sys/mman.h>
#endif

namespace heapline {

#ifndef _WIN32

SharedMemory::SharedMemory(size_t bytes)
    : bytes_(bytes),
      data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE,
                 -1, 0)) {
  if (data_ == MAP_FAILED) throw std::bad_alloc();
}

SharedMemory::~SharedMemory() { munmap(data_, bytes_); }

#else

SharedMemory::SharedMemory(size_t bytes) : bytes_(bytes) { throw std::bad_alloc(); }
SharedMemory::~SharedMemory() = default;

#endif

}  // namespace heapline

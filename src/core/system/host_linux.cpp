#ifdef __linux__
#include <link.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <span>
#include <string>

#include "core/system/host.h"

namespace heapline {
namespace {

// 7f3a5c000000-7f3a5c021000 rw-p 00000000 00:00 0    [heap]
Mapping parseMapping(const std::string& line) {
  char* rest = nullptr;
  Mapping mapping;
  mapping.range.start = std::strtoull(line.c_str(), &rest, 16);
  mapping.range.end = std::strtoull(rest + 1, &rest, 16);
  // Parts of the kernel's [vvar] fault when they are read. So it counts as unreadable, and so do
  // [vdso] and [vsyscall].
  const bool isKernels = line.find(" [v") != std::string::npos;
  mapping.isReadable = rest[1] == 'r' && !isKernels;
  mapping.isAnonymous = line.find(" 00:00 0") != std::string::npos && !isKernels;
  return mapping;
}

template <typename T>
const T* loadedAt(Address address) {
  return reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::string_view symbolNamesIn(const ElfW(Dyn) * entry, Address base) {
  Address names = 0;
  size_t bytes = 0;
  for (; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  // glibc has added the file's base to the address already, and musl has not.
  return {loadedAt<char>(names < base ? names + base : names), bytes};
}

}  // namespace

bool forEachMapping(const std::function<void(const Mapping&)>& visit, Listing listing) {
  std::ifstream lines(listing == Listing::kPlain ? "/proc/self/maps" : "/proc/self/smaps");
  std::optional<Mapping> mapping;
  for (std::string line; std::getline(lines, line);) {
    const bool isDetail = line[0] >= 'A' && line[0] <= 'Z';
    if (!isDetail) {
      if (mapping) visit(*mapping);
      mapping = parseMapping(line);
    } else if (mapping && line.starts_with("VmFlags:")) {
      mapping->isKeptFromChildren = line.find(" dc") != std::string::npos;
    }
  }
  if (mapping) visit(*mapping);
  return mapping.has_value();
}

// For the main thread, glibc reads /proc/self/maps at the first call.
AddressRange findStack() {
  static thread_local AddressRange found{};
  if (found.end != 0) return found;
  pthread_attr_t attributes;
  void* stack = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) throw std::bad_alloc();
  pthread_attr_getstack(&attributes, &stack, &bytes);
  pthread_attr_destroy(&attributes);
  found = rangeOf(stack, bytes);
  // musl gives only as much of the main thread's stack as has been used so far.
  if (rlimit limit{}; syscall(SYS_gettid) == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0)
    found.start = found.end - std::min<Address>(found.end, limit.rlim_cur);
  return found;
}

std::string_view symbolNamesAround(const void* address) {
  struct Search {
    Address address;
    std::string_view names;
  } search{reinterpret_cast<Address>(address), {}};
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* given) {
        const Address wanted = static_cast<Search*>(given)->address;
        const std::span segments(file->dlpi_phdr, file->dlpi_phnum);
        const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
        if (dynamic == segments.end() || std::ranges::none_of(segments, [&](const auto& one) {
              return wanted - (file->dlpi_addr + one.p_vaddr) < one.p_memsz;
            }))
          return 0;
        static_cast<Search*>(given)->names =
            symbolNamesIn(loadedAt<ElfW(Dyn)>(file->dlpi_addr + dynamic->p_vaddr), file->dlpi_addr);
        return 1;
      },
      &search);
  return search.names;
}

}  // namespace heapline

#endif

#include "core/system/descriptors.h"

#ifdef __linux__
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace heapline {
namespace {

constexpr int kFirstOwn = 3;
// The same number on every architecture. Old headers lack its name.
constexpr long kCloseRange = 436;

bool closeRange(int first, int last) {
  return first > last || syscall(kCloseRange, first, last, 0) == 0;
}

// One more than the highest descriptor can be.
int tableSize() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (int size = 0; word == "FDSize:" && status >> size && size > 0) return size;
  }
  return static_cast<int>(std::min(sysconf(_SC_OPEN_MAX), 1L << 20));
}

// The kernel gives no type to an eventfd, or to the other descriptors without a file.
bool mayBeWaker(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && (status.st_mode & S_IFMT) == 0;
}

}  // namespace

bool areSystemCallsFiltered() { return prctl(PR_GET_SECCOMP) != 0; }

void dropDescriptorsBut(int kept, bool keepsWakers) {
  // These go first, so that the rest works in a process that has no descriptor to spare.
  for (int standard = 0; standard < kFirstOwn; standard++) {
    if (standard != kept) close(standard);
  }
  const int nothing = open("/dev/null", O_RDWR);
  const bool isDone = !keepsWakers && !areSystemCallsFiltered() &&
                      closeRange(kFirstOwn, kept - 1) &&
                      closeRange(std::max(kept + 1, kFirstOwn), INT32_MAX);
  for (int descriptor = isDone ? kFirstOwn : tableSize(); descriptor-- > 0;) {
    if (descriptor == kept || descriptor == nothing) continue;
    if (descriptor < kFirstOwn || (keepsWakers && mayBeWaker(descriptor)))
      dup2(nothing, descriptor);
    else
      close(descriptor);
  }
}

}  // namespace heapline

#endif

#ifndef _WIN32
#include "core/system/fault_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <catch2/catch.hpp>

namespace heapline {
namespace {

TEST_CASE("a read of unmapped memory gives zero if that was readable, and ends the work if not") {
  const auto bytes = static_cast<size_t>(getpagesize());
  void* page = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  volatile char* const letter = static_cast<char*>(page) + 100;
  *letter = 'a';
  munmap(page, bytes);
  char found = '?';
  const auto read = [&] { found = *letter; };
  const auto never = [](Address) { return false; };

  const bool hasReadBefore = runGuarded(read, never);
  const bool hasRead = runGuarded(read, [](Address) { return true; });
  const bool hasReadAfterwards = runGuarded(read, never);
  CHECK(!hasReadBefore);
  CHECK((hasRead && found == 0));
  CHECK(!hasReadAfterwards);
}

}  // namespace
}  // namespace heapline
#endif

// All that the walker needs of an operating system beyond POSIX. host_linux.cpp and host_macos.cpp
// each have one system's side.
#pragma once

#include <functional>
#include <string_view>

#include "core/system/address_range.h"

namespace heapline {

struct Mapping {
  AddressRange range;
  bool isReadable = false;
  bool isAnonymous = false;         // Plain memory, and not a file's, a device's or the kernel's.
  bool isKeptFromChildren = false;  // Only with Listing::kWithAdvice.
};

// The second is far slower, and only Linux has it.
enum class Listing : uint8_t { kPlain, kWithAdvice };

// This process's mappings, in the order of their addresses. False if the system does not tell.
bool forEachMapping(const std::function<void(const Mapping&)>& visit,
                    Listing listing = Listing::kPlain);

// All that the calling thread's stack can grow to.
AddressRange findStack();

// The names of the symbols of the loaded file that has this address, each ended by a zero.
std::string_view symbolNamesAround(const void* address);

}  // namespace heapline

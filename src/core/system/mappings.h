// The process's memory mappings, as Linux lists them.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace heapline {

using Address = uintptr_t;

struct AddressRange {
  Address start = 0;
  Address end = 0;
  [[nodiscard]] bool contains(Address address) const { return address >= start && address < end; }
};

struct Mapping {
  AddressRange range;
  bool isReadable = false;
  bool hasFile = false;
  bool isKeptFromChildren = false;  // These two are known only from smaps.
  bool isDevice = false;
};

// `file` is /proc/self/maps, or /proc/self/smaps, which is far slower. In the order of addresses.
// Returns false if the file cannot be read.
bool forEachMapping(const char* file, const std::function<void(const Mapping&)>& visit);

}  // namespace heapline

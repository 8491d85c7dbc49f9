// The process's memory mappings, as Linux lists them.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace heapline {

using Address = uintptr_t;

struct AddressRange {
  Address start = 0;
  Address end = 0;
  [[nodiscard]] bool contains(Address address) const { return address >= start && address < end; }
};

// Joins it to the last one if they touch.
inline void append(std::vector<AddressRange>& ranges, AddressRange range) {
  if (ranges.empty() || ranges.back().end != range.start) ranges.push_back(range);
  ranges.back().end = range.end;
}

struct Mapping {
  AddressRange range;
  bool isReadable = false;
  bool isAnonymous = false;  // Plain memory, rather than a file's, a device's or the kernel's.
  bool isKeptFromChildren = false;  // Known only from smaps.
};

// `file` is /proc/self/maps, or /proc/self/smaps, which is far slower. In the order of addresses.
// Returns false if the file cannot be read.
bool forEachMapping(const char* file, const std::function<void(const Mapping&)>& visit);

}  // namespace heapline

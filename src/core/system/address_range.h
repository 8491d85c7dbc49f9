// Addresses in this process's memory.
#pragma once

#include <cstddef>
#include <cstdint>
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

inline AddressRange rangeOf(const void* start, size_t bytes) {
  return {reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + bytes};
}

// On arm64, a return address on the stack can have a signature in its top bits.
constexpr Address withoutSignature(Address code) {
#ifdef __aarch64__
  return code & ((Address{1} << 48U) - 1);
#else
  return code;
#endif
}

}  // namespace heapline

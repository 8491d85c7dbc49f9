// Raw reads of V8's memory, on a 64-bit system without pointer compression.
//
// Offsets are bytes from an object's start. Nothing here checks that memory can be read: see
// AddressSpace and ObjectReader for that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/system/address_range.h"

namespace heapline::walker {

// What a slot holds. Its low bits tell a small integer (0), a strong pointer (1) and a weak one (3)
// apart. An object goes by its strong pointer.
using Word = uintptr_t;

constexpr size_t kWordBytes = 8;
constexpr size_t kArrayHeaderBytes = 16;  // The map, then the length.

template <typename T = const char>
T* pointerTo(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

#ifdef __SANITIZE_ADDRESS__
// Searching the isolate and the stack reads across the ends of C++ objects, and ASan checks every
// call of memcpy.
template <typename T = Word>
__attribute__((no_sanitize_address, noinline)) T load(Address address) {
  return *pointerTo<const T>(address);
}
#else
template <typename T = Word>
T load(Address address) {
  T value;
  std::memcpy(&value, pointerTo(address), sizeof value);
  return value;
}
#endif

constexpr bool isSmallInteger(Word word) { return (word & 1U) == 0; }
constexpr bool isStrong(Word word) { return (word & 7U) == 1; }
constexpr bool isStrongOrWeak(Word word) { return (word & 5U) == 1; }
constexpr Word asStrong(Word word) { return word & ~Word{2}; }
constexpr int32_t integerOf(Word word) { return static_cast<int32_t>(word >> 32U); }
constexpr Address startOf(Word object) { return object - 1; }
constexpr size_t roundToWords(size_t bytes) { return (bytes + 7) & ~size_t{7}; }

template <typename T = Word>
T field(Word object, size_t offset) {
  return load<T>(startOf(object) + offset);
}

inline Word mapOf(Word object) { return field(object, 0); }
// Of an array, a context or a string.
inline size_t lengthOf(Word object) { return field<uint32_t>(object, 12); }
inline Word itemOf(Word array, size_t index) {
  return field(array, kArrayHeaderBytes + kWordBytes * index);
}

// A position in a table of 2^bits entries.
constexpr size_t spread(Word word, unsigned bits) {
  return (word * 0x9E3779B97F4A7C15) >> (64 - bits);
}

}  // namespace heapline::walker

// The functions that stand in for malloc and the others while the profiler is on. Each calls the
// real one and tells sampling.h. A module may keep a copy of a hook's address, so they go on
// working for as long as the process lives.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace heapline::native {

struct Hook {
  enum class Family : uint8_t { kMalloc, kNew, kMmap, kV8, kOther };

  std::string_view name;  // A literal, so data() can be used as a C string.
  Family family;
  void* replacement;
  void** real;  // To be set before the replacement is put anywhere.
};

// malloc is the first.
std::span<const Hook> hooks();

}  // namespace heapline::native

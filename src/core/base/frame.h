// A function on a stack, as timelines and sampling profiles both record it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heapline {

struct Frame {
  std::string functionName;
  std::string file;  // Empty for V8's built-ins and pseudo-frames.
  // Where the function starts, from 1; 0 is unknown. V8 never records the allocating line.
  uint32_t line = 0;
  uint32_t column = 0;

  // True for the program and its packages, false for V8 and Node.
  [[nodiscard]] bool isProgram() const { return !file.empty() && !file.starts_with("node:"); }

  bool operator==(const Frame&) const = default;
};

// Innermost frame first.
using Stack = std::vector<Frame>;

}  // namespace heapline

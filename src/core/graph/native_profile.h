// What native code has taken and not given back, by the stack that took it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/frame.h"

namespace heapline {

// kWasm is the growth of a WebAssembly memory, or of a resizable ArrayBuffer.
enum class NativeKind : uint8_t { kMalloc, kMapping, kWasm, kFile, kSocket, kThread, kChild };

constexpr bool isMemory(NativeKind kind) { return kind <= NativeKind::kWasm; }

// The defaults are for a program under real traffic.
struct NativeSamplingTerms {
  uint64_t interval = 32'768;  // The least mean number of bytes from one sample to the next.
  double shareOfTime = 0.015;  // Of one core. The interval grows so that samples take no more.
};

struct NativeFrame {
  std::string symbol;  // Demangled. The offset in hex if the module has no name for it.
  std::string module;
  uint64_t offset = 0;  // Of the call, as addr2line takes it.
};

struct NativeProfile {
  struct Row {
    NativeKind kind = NativeKind::kMalloc;
    double amount = 0;  // Bytes of memory, and otherwise a count. It is an estimate from samples.
    uint32_t samples = 0;
    // Positions in the two lists of frames, innermost first.
    std::vector<uint32_t> nativeStack;
    std::vector<uint32_t> stack;
  };

  std::vector<Row> rows;
  std::vector<NativeFrame> nativeFrames;
  std::vector<Frame> frames;
  // The modules that seem to manage memory by themselves, so that malloc does not hear of it.
  std::vector<std::string> unseenModules;
};

}  // namespace heapline

// The gate that every snapshot passes: is there enough memory and disk for it?
#pragma once

#include <v8.h>

#include <cstdint>
#include <optional>

#include "capture/snapshots/snapshot_order.h"
#include "core/system/free_memory.h"

namespace heapline {

struct HeapSizes {
  uint64_t smallBytes = 0;
  uint64_t largeBytes = 0;  // In V8's spaces for large objects.

  [[nodiscard]] uint64_t bytes() const { return smallBytes + largeBytes; }
  // The size of the snapshot's text in the worst case, which is a heap of very small objects.
  [[nodiscard]] uint64_t textBytes() const { return 2 * smallBytes + largeBytes / 2; }
};

// On the isolate's thread.
HeapSizes measureHeap(v8::Isolate* isolate);

// An engine's estimate.
struct Needs {
  uint64_t memoryBytes = 0;
  // The capture is given up when less than this is left.
  uint64_t reserveBytes = 0;
  uint64_t reserveWhilePausedBytes = 0;
};

// What is left under the tightest limit, `memoryLimitBytes` included. `child` is the pid of the
// forked child, or 0 if there is none.
std::optional<FreeMemory> readHeadroom(const SnapshotOptions& options, int child);

// Whether many such captures would fit side by side, even if every page had to be copied.
bool isPlentiful(const SnapshotOptions& options, const HeapSizes& heap, const Needs& needs);

// Throws NO_HEADROOM, with the figures, unless the order is forced. Returns how much of the file
// may wait in memory to be written, or 0 for any amount.
uint64_t admit(const SnapshotOrder& order, const HeapSizes& heap, const Needs& needs,
               bool canPause);

}  // namespace heapline

// Forced collections, and how much memory an isolate uses.
#pragma once

#include <v8.h>

#include <cstdint>

namespace heapline {

struct Memory {
  uint64_t heapBytes = 0;
  uint64_t externalBytes = 0;
};

Memory readMemory(v8::Isolate* isolate);
uint64_t readRssBytes();

// Collects until nothing more dies. Needs no --expose-gc, and has freed the contents of dead
// Buffers when it returns.
Memory forceGC(v8::Isolate* isolate);

// Like forceGC(), for a caller that repeats it until memory stops falling. On a large heap it is
// one collection and not two or more, and it gives no pages back.
Memory collectToMeasure(v8::Isolate* isolate);

// One major collection, such as V8 makes by itself. It leaves V8's caches, which forceGC() empties.
Memory collectGently(v8::Isolate* isolate);

// While one exists, the thread's collections are heapline's doing and not the program's.
class OwnCollections {
 public:
  OwnCollections() { depth_++; }
  OwnCollections(const OwnCollections&) = delete;
  OwnCollections& operator=(const OwnCollections&) = delete;
  ~OwnCollections() { depth_--; }
  static bool active() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

void collectYoungGeneration(v8::Isolate* isolate);

// A monotonic clock, which fake timers cannot reach.
double nowMs();

// Hands back to the system what malloc holds free. A snapshot leaves ten times the heap there.
void trimMalloc();

}  // namespace heapline

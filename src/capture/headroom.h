// Whether there is enough memory and disk for a snapshot.
#pragma once

#include <v8.h>

#include <cstdint>

#include "capture/destination.h"

namespace heapline {

struct SnapshotNeeds {
  uint64_t heapBytes = 0;
  uint64_t memoryBytes = 0;
  uint64_t diskBytes = 0;
};

// On the isolate's thread. It assumes a heap of small objects, which is the worst case.
SnapshotNeeds estimateNeeds(v8::Isolate* isolate, const Destination& destination);

// Throws NO_HEADROOM, with the figures.
void checkHeadroom(const SnapshotNeeds& needs, const Destination& destination);

// Throws NO_HEADROOM if memory has all but run out. The estimate cannot know how long the longest
// array is, and V8 spends a kilobyte on naming each of its indexes.
void checkReserve();

}  // namespace heapline

// What grew between two heaps, by class and by holder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/holders/holder_name.h"

namespace heapline {

struct ClassDelta {
  std::string name;
  int64_t countDelta = 0;
  int64_t bytesDelta = 0;
};

struct HolderDelta {
  Node holder;  // In the heap that the path is in.
  HolderName name;
  int64_t countDelta = 0;
  int64_t bytesDelta = 0;
  std::vector<Step> path;  // In `after`, or in `before` if it is gone.
  bool isGone = false;
};

struct SurvivingClass {
  std::string name;
  uint64_t count = 0;
  uint64_t bytes = 0;
  std::vector<Step> path;  // In `final`.
};

// Each list has the largest first.
struct HeapDiff {
  bool isById = false;
  std::vector<ClassDelta> classes;
  std::vector<HolderDelta> holders;
  std::vector<SurvivingClass> survivors;
};

// With `final`, also lists what was born between the two and is alive in it. That needs ids, and
// throws IDS_NOT_SHARED without.
HeapDiff diffHeaps(const Heap& before, const Heap& after, const Heap* final, Progress& progress);

}  // namespace heapline

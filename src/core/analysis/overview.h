// The aggregates behind the report page, each from one pass over the heap.
#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/paths.h"

namespace heapline {

struct Share {
  uint32_t of = 0;  // What the list is about: a node that stands for a place, a call or a bar.
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// Each list is largest first, but for the bars.
struct ClassOverview {
  std::vector<Share> places;
  std::vector<Share> calls;
  std::vector<Share> bars;
};

struct FunctionOverview {
  uint32_t frame = 0;
  std::vector<Share> bars;
};

struct Overview {
  std::vector<ClassOverview> classes;  // As they were asked for.
  std::vector<FunctionOverview> functions;
};

// `barOfInterval` joins a timeline's intervals into fewer bars. Sizes are shallow ones.
Overview surveyHeap(const HeapPaths& paths, const std::vector<std::string>& classKeys,
                    const std::vector<uint32_t>& barOfInterval, std::string_view ownFolder,
                    const Progress& progress);

}  // namespace heapline

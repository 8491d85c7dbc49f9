// The aggregates behind the report page, each from one pass over the heap. A bar is one column of
// the page's timeline.
#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/paths/paths.h"

namespace heapline {

struct Share {
  uint32_t of = 0;  // Depending on the list: a node from some place, a call, or a bar.
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// A place or a call that some of a class's objects have in common.
struct Example : Share {
  std::vector<Share> bars;
};

// Each list is largest first. The examples are the few largest over all, and then some that are the
// largest within one bar, so that a selected range of bars has examples too.
struct ClassOverview {
  std::vector<Example> places;
  std::vector<Example> calls;
  std::vector<Share> bars;
  Share own;  // heapline's objects, which are in none of the lists.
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

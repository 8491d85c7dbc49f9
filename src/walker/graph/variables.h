// The names of the variables in closures' contexts.
#pragma once

#include <vector>

#include "walker/graph/names.h"

namespace heapline::walker {

class Variables {
 public:
  Variables(const LiveHeap& heap, Names& names) : heap_(heap), names_(names) {}

  // By word of the context, with 0 where there is no variable.
  std::vector<StringId> of(Word context) {
    const Word scope = field(context, offset::kScopeInfo);
    return byScope_.get(scope, [&] { return read(scope); });
  }

 private:
  std::vector<StringId> read(Word scope);

  const LiveHeap& heap_;
  Names& names_;
  WordCache<std::vector<StringId>, 10> byScope_;
};

}  // namespace heapline::walker

// The names of the variables in closures' contexts.
#pragma once

#include <vector>

#include "walker/names.h"

namespace heapline::walker {

class Variables {
 public:
  Variables(const LiveHeap& heap, Names& names) : heap_(heap), names_(names) {}

  // By word of the context, with 0 where there is no variable. Valid until the next call.
  const std::vector<StringId>& of(Word context) {
    const Word scope = field(context, offset::kScopeInfo);
    Recent& recent = recent_[spread(scope, kRecentBits)];
    if (recent.scope != scope) recent = {scope, read(scope)};
    return recent.names;
  }

 private:
  static constexpr unsigned kRecentBits = 10;
  struct Recent {
    Word scope = 0;
    std::vector<StringId> names;
  };

  std::vector<StringId> read(Word scope);

  const LiveHeap& heap_;
  Names& names_;
  std::vector<Recent> recent_ = std::vector<Recent>(size_t{1} << kRecentBits);
};

}  // namespace heapline::walker

// A cache of fixed size for values that are worked out from a word. A word replaces any other that
// has the same hash.
#pragma once

#include <vector>

#include "walker/layout/words.h"

namespace heapline::walker {

template <typename Value, unsigned kBits>
class WordCache {
 public:
  // The result is valid until the next call. The word 0 gives an empty value.
  template <typename WorkOut>
  const Value& get(Word word, WorkOut&& workOut) {
    Entry& entry = entries_[spread(word, kBits)];
    if (entry.word != word) entry = {word, workOut()};
    return entry.value;
  }

 private:
  struct Entry {
    Word word = 0;
    Value value{};
  };
  std::vector<Entry> entries_ = std::vector<Entry>(size_t{1} << kBits);
};

}  // namespace heapline::walker

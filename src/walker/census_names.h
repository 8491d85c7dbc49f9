// Keeps the program's data out of a census that leaves the process. A census has no string's
// contents anyway, but a property's name can be data too, such as a session's token.
#pragma once

#include <optional>
#include <string>

#include "core/analysis/vocabulary.h"
#include "walker/live_heap.h"

namespace heapline::walker {

class CensusNames {
 public:
  // To hide keys, it reads every script on the heap.
  CensusNames(const LiveHeap& heap, bool hidesKeys);

  // kHiddenKey, unless some script has the name.
  [[nodiscard]] std::string ofKey(const std::string& key) const;
  // A function can be named after a computed key.
  [[nodiscard]] std::string ofFunction(const std::string& name) const;

 private:
  std::optional<Vocabulary> vocabulary_;
};

}  // namespace heapline::walker

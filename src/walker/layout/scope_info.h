// A ScopeInfo, which names a function's variables and says where it starts. Its flags say which of
// a dozen optional parts it has.
#pragma once

#include "walker/layout/layouts.h"
#include "walker/layout/words.h"

namespace heapline::walker {

// An offset of 0 means that the part is absent.
struct ScopeInfo {
  ScopeInfo(Word object, const ScopeLayout& layout);

  // With this many variables, `namesOffset` has one hash table rather than a word for each name.
  static constexpr size_t kMinVariablesInTable = 75;

  size_t variableCount = 0;
  size_t firstVariableWord = 0;  // In a context of this scope.
  size_t namesOffset = 0;
  size_t functionNameOffset = 0;
  size_t inferredNameOffset = 0;
  size_t positionOffset = 0;
  size_t bytes = 0;
};

}  // namespace heapline::walker

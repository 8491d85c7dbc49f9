// The names and the source positions of functions. Each call takes a SharedFunctionInfo, which all
// closures of one function have in common, and is safe for any other word.
#pragma once

#include <unordered_map>
#include <vector>

#include "walker/graph/heap_text.h"
#include "walker/graph/word_cache.h"

namespace heapline::walker {

class Functions {
 public:
  explicit Functions(const LiveHeap& heap) : heap_(heap), offsets_(heap.reader.offsets) {}

  // Both give a string that is not empty, or 0.
  [[nodiscard]] Word nameOf(Word shared) const;
  // An anonymous function goes by what it was assigned to.
  [[nodiscard]] Word inferredNameOf(Word shared) const;

  SourcePosition positionOf(Word shared) {
    return positions_.get(shared, [&] { return findPosition(shared); });
  }
  // Of the character at that offset.
  SourcePosition positionIn(Word script, size_t start);

 private:
  // The line that some character of a script is in.
  struct Line {
    uint32_t number = 0;
    uint32_t start = 0;
  };

  [[nodiscard]] Word filled(Word string) const;
  [[nodiscard]] Word uncompiledDataOf(Word shared) const;
  [[nodiscard]] size_t startOfFunction(Word shared) const;
  SourcePosition findPosition(Word shared);
  Line lineAt(Word source, size_t position);

  const LiveHeap& heap_;
  const Offsets& offsets_;
  WordCache<SourcePosition, 12> positions_;
  // For each long source text, the line at every kWaypointEvery characters. To keep the start of
  // every line would take far more memory.
  std::unordered_map<Word, std::vector<Line>> waypoints_;
};

}  // namespace heapline::walker

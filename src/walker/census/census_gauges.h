// Reads two things that no snapshot has. One is how full a container is: its entries grow smoothly,
// while its storage grows in rare and large steps. The other is the numbers in fields and
// variables, from which a cache's limit can be read without a debugger.
#pragma once

#include <unordered_map>

#include "walker/census/census_names.h"
#include "walker/graph/graph_view.h"
#include "walker/layout/collections.h"

namespace heapline::walker {

struct Filling {
  Word store;
  uint64_t entries;
  uint64_t unusedBytes;
};

struct NamedNumber {
  std::string name;
  std::string value;
};

class CensusGauges {
 public:
  CensusGauges(GraphView& graph, const CensusNames& names);

  // Of an array, a Map, a Set or a dictionary.
  [[nodiscard]] std::vector<Filling> fillingsOf(const Subject& subject) const;
  // A container's length or size, and the numbers in an object's fields or a scope's variables.
  // Only the first few objects of a kind get the latter, since there are never many caches of one
  // kind.
  std::vector<NamedNumber> numbersOf(Word object);

 private:
  [[nodiscard]] Filling filling(Word store, uint64_t count, uint64_t bytesPerEntry) const;
  [[nodiscard]] std::optional<Filling> fillingOfCollection(const Subject& subject) const;

  GraphView& graph_;
  const LiveHeap& heap_;
  const CensusNames& names_;
  const Collections collections_;
  std::unordered_map<Word, uint32_t> seenOfKind_;
};

}  // namespace heapline::walker

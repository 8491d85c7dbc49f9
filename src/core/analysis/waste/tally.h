// Adds up the waste of one cause by the place where it sits, and makes rows of the large sums.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "core/analysis/waste/search.h"
#include "core/analysis/waste/waste.h"

namespace heapline::waste {

class Tally {
 public:
  struct Occurrence {
    Node node;
    uint64_t bytes;
    uint64_t rank = bytes;  // The occurrence of the highest rank becomes its row's example.
    uint64_t entries = 0;
    uint64_t capacity = 0;
  };

  Tally(const Search& search, Waste::Cause cause, Waste::Accuracy accuracy)
      : search_(search), blank_{cause, accuracy} {}

  // A part of a concatenated string has the place of the whole.
  [[nodiscard]] PlaceId placeOf(Node node) const;

  void add(const Occurrence& occurrence);
  // Notes that the waste at `node` goes away only if the holder of `other` changes too.
  void addOtherHolder(Node node, Node other);
  // Takes off what the fix itself would need at that place. Call it after the last add().
  void subtract(PlaceId place, uint64_t bytes);

  // A sum that is too small for a row is added to that of the place above, as far as the nearest
  // variable. So thirty fields that each waste a little make one row for their objects.
  void appendRows(std::vector<Waste>& rows) const;

 private:
  struct Sum {
    Occurrence total{kRoot, 0};  // With the node and the rank of the example.
    uint64_t count = 0;
    std::map<PlaceId, uint64_t> countOfOtherPlace;

    void add(const Occurrence& occurrence, uint64_t occurrences);
  };

  [[nodiscard]] bool addsToPlaceAbove(PlaceId place) const;
  [[nodiscard]] bool isWithin(PlaceId place, PlaceId outer) const;
  [[nodiscard]] Waste::Holder holderAt(PlaceId place) const;
  [[nodiscard]] Waste rowOf(PlaceId place, const Sum& sum) const;

  const Search& search_;
  const Waste blank_;
  std::unordered_map<PlaceId, Sum> sums_;
};

}  // namespace heapline::waste

#include "core/analysis/waste/tally.h"

#include <algorithm>

#include "core/analysis/waste/policy.h"

namespace heapline::waste {

void Tally::Sum::add(const Occurrence& occurrence, uint64_t occurrences) {
  if (count == 0 || occurrence.rank > total.rank) {
    total.node = occurrence.node;
    total.rank = occurrence.rank;
  }
  count += occurrences;
  total.bytes += occurrence.bytes;
  total.entries += occurrence.entries;
  total.capacity += occurrence.capacity;
}

PlaceId Tally::placeOf(Node node) const {
  const std::vector<Place>& places = search_.places.all;
  PlaceId place = search_.places.ofNode[node];
  while (places[place].parent != kNone &&
         isText(search_.graph.nodeType[places[places[place].parent].first]))
    place = places[place].parent;
  return place;
}

void Tally::add(const Occurrence& occurrence) {
  sums_[placeOf(occurrence.node)].add(occurrence, 1);
}

void Tally::addOtherHolder(Node node, Node other) {
  const PlaceId place = placeOf(node);
  const PlaceId otherPlace = placeOf(other);
  if (otherPlace != place) sums_[place].countOfOtherPlace[otherPlace]++;
}

void Tally::subtract(PlaceId place, uint64_t bytes) {
  const auto found = sums_.find(place);
  if (found == sums_.end()) return;
  if (found->second.total.bytes > bytes) {
    found->second.total.bytes -= bytes;
  } else {
    sums_.erase(found);
  }
}

bool Tally::addsToPlaceAbove(PlaceId place) const {
  const Place& own = search_.places.all[place];
  if (own.parent == kNone) return false;
  const Node above = search_.places.all[own.parent].first;
  return search_.paths.linkInto(own.first).kind != Link::Kind::kVariable &&
         search_.graph.nodeType[above] != NodeType::kSynthetic && !isGlobal(search_.graph, above) &&
         !search_.isKeptForTheProgram(own.first);
}

bool Tally::isWithin(PlaceId place, PlaceId outer) const {
  while (place > outer) place = search_.places.all[place].parent;
  return place == outer;
}

// A string in a Map could be a key or a value, so strings that are entries go by their container.
Waste::Holder Tally::holderAt(PlaceId place) const {
  const Place* at = &search_.places.all[place];
  if (at->isEntry && isText(search_.graph.nodeType[at->first]))
    at = &search_.places.all[at->parent];
  return {at->first, at->count > 1};
}

Waste Tally::rowOf(PlaceId place, const Sum& sum) const {
  Waste row = blank_;
  row.bytes = sum.total.bytes;
  row.count = sum.count;
  row.example = sum.total.node;
  row.entries = sum.total.entries;
  row.capacity = sum.total.capacity;
  row.package = search_.packageOfVariable(row.example);
  const bool isOneContainer = sum.count == 1 && !isText(search_.graph.nodeType[row.example]);
  row.holder = isOneContainer ? Waste::Holder{row.example} : holderAt(place);
  for (const auto& [other, count] : sum.countOfOtherPlace) {
    if (row.otherHolders.size() < kMaxOtherHolders && count * kMinOtherHolderOneIn >= sum.count &&
        !isWithin(other, place))
      row.otherHolders.push_back(holderAt(other));
  }
  return row;
}

void Tally::appendRows(std::vector<Waste>& rows) const {
  // A place has a higher number than the one above it, so each sum is whole when its turn comes.
  std::map<PlaceId, Sum, std::greater<>> pending(sums_.begin(), sums_.end());
  for (size_t step = 0; !pending.empty(); step++) {
    search_.progress.poll(step);
    auto next = pending.extract(pending.begin());
    const PlaceId place = next.key();
    Sum& sum = next.mapped();
    if (sum.total.bytes >= search_.minRowBytes) {
      if (search_.isProgramsData(sum.total.node)) rows.push_back(rowOf(place, sum));
    } else if (addsToPlaceAbove(place)) {
      Sum& above = pending[search_.places.all[place].parent];
      above.add(sum.total, sum.count);
      // The smaller table goes into the larger, or a long path would copy its entries at each step.
      if (above.countOfOtherPlace.size() < sum.countOfOtherPlace.size())
        above.countOfOtherPlace.swap(sum.countOfOtherPlace);
      for (const auto& [other, count] : sum.countOfOtherPlace)
        above.countOfOtherPlace[other] += count;
    }
  }
}

}  // namespace heapline::waste

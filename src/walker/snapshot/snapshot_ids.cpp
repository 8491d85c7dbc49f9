#include "walker/snapshot/snapshot_ids.h"

#include "walker/snapshot/path_numbers.h"

namespace heapline::walker {

SnapshotIds::SnapshotIds(GraphView& graph, const IdOrder& order) : firstSpare_(order.firstSpare) {
  if (!order.followsPaths) return;
  numbers_ = numberByPaths(graph, order.secret);
  replaceRepeats();
}

uint32_t SnapshotIds::spare(uint32_t count) const {
  return kEndOfPathNumbers +
         static_cast<uint32_t>((uint64_t{firstSpare_} + count) % IdOrder::kSpareIds);
}

// A set of all the numbers would double their memory. A table of bits tells which few may be
// repeats, for a quarter of them at a time.
void SnapshotIds::replaceRepeats() {
  constexpr uint32_t kParts = 4;
  const size_t bits = 2 * numbers_.size();
  const auto bitOf = [&](uint32_t number) { return uint64_t{number} * bits / kEndOfPathNumbers; };
  const std::span numbers(numbers_.begin() + kFirstHeapNode, numbers_.end());
  uint32_t spares = 0;
  for (uint32_t part = 0; part < kParts; part++) {
    const auto isInPart = [&](uint32_t number) {
      return number % kParts == part && number != 0 && number < kEndOfPathNumbers;
    };
    std::vector<bool> isSeen(bits);
    std::vector<uint32_t> doubtful;
    for (const uint32_t number : numbers) {
      if (!isInPart(number)) continue;
      if (isSeen[bitOf(number)]) doubtful.push_back(number);
      isSeen[bitOf(number)] = true;
    }
    std::ranges::sort(doubtful);
    isSeen.assign(bits, false);
    for (const uint32_t number : doubtful) isSeen[bitOf(number)] = true;
    std::vector<bool> isTaken(doubtful.size());
    for (uint32_t& number : numbers) {
      if (!isInPart(number) || !isSeen[bitOf(number)]) continue;
      const auto found = std::ranges::lower_bound(doubtful, number);
      if (found == doubtful.end() || *found != number) continue;
      if (isTaken[found - doubtful.begin()]) number = 0;
      isTaken[found - doubtful.begin()] = true;
    }
  }
  for (uint32_t& number : numbers) {
    if (number == 0) number = spare(spares++);
  }
}

}  // namespace heapline::walker

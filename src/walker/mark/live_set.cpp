#include "walker/mark/live_set.h"

#include <algorithm>

#include "walker/failed_check.h"

namespace heapline::walker {

Slice& LiveSet::addSlice(Word word, const AddressSpace& space) {
  Slice& slice = *slices_.emplace_back(std::make_unique<Slice>());
  slice.base = Slice::baseOf(word);
  const bool isWhole = space.canRead(slice.base, 64 * Slice::kPageBytes);
  for (size_t page = 0; page < 64; page++) {
    if (isWhole || space.canRead(slice.base + page * Slice::kPageBytes, Slice::kPageBytes))
      slice.readablePages |= uint64_t{1} << page;
  }
  // A sparse index keeps nearly every search to one step.
  if (slices_.size() * 4 > index_.size()) {
    index_.assign(size_t{1} << ++indexBits_, {});
    for (const auto& known : slices_) index_[positionOf(known->base)] = {known->base, known.get()};
  }
  index_[positionOf(word)] = {slice.base, &slice};
  return slice;
}

void LiveSet::number(Node firstNode) {
  std::sort(slices_.begin(), slices_.end(),
            [](const auto& a, const auto& b) { return a->base < b->base; });
  uint64_t next = firstNode;
  for (const auto& slice : slices_) {
    slice->firstNode = static_cast<Node>(next);
    slice->firstText = textCount_;
    uint16_t nodes = 0;
    uint16_t texts = 0;
    for (size_t block = 0; block < Slice::kBlocks; block++) {
      slice->nodesBefore[block] = nodes;
      nodes += countBits(slice->marks[block]);
      texts += std::exchange(slice->textsBefore[block], texts);
    }
    next += nodes;
    textCount_ += texts;
  }
  check(next < kNone / 2, "the heap has more objects than a snapshot can number");
  endOfNodes_ = static_cast<Node>(next);
}

Word LiveSet::objectOf(Node node) const {
  const Slice& slice = *std::ranges::upper_bound(slices_, node, {}, &Slice::firstNode)[-1];
  const size_t block = std::ranges::upper_bound(slice.nodesBefore, node - slice.firstNode) -
                       slice.nodesBefore.begin() - 1;
  uint64_t bits = slice.marks[block];
  for (Node before = slice.firstNode + slice.nodesBefore[block]; before < node; before++)
    bits &= bits - 1;
  return slice.objectAt(block, std::countr_zero(bits));
}

Word LiveSet::objectAround(Address address) const {
  const auto after = std::partition_point(slices_.begin(), slices_.end(),
                                          [&](const auto& one) { return one->base <= address; });
  const Slice& slice = *after[-1];
  size_t block = Slice::kBlocks - 1;
  uint64_t bits = slice.marks[block];
  if (slice.base == Slice::baseOf(address)) {
    block = Slice::blockOf(address);
    bits = slice.marks[block] & (Slice::bitOf(address) * 2 - 1);
  }
  while (bits == 0 && block > 0) bits = slice.marks[--block];
  return slice.objectAt(block, 63 - std::countl_zero(bits));
}

}  // namespace heapline::walker

#include "walker/mark/weak_pairs.h"

#include <numeric>

#include "walker/failed_check.h"

namespace heapline::walker {

// A counting sort by bucket. Within a bucket, the pairs stay in the order in which they came.
WeakPairs::WeakPairs(const LiveHeap& heap, const std::function<bool(WeakPair)>& accepts) {
  const auto forEachPair = [&](auto visit) {
    heap.forEach(Kind::kWeakMapTable, [&](Word table) {
      forEachPairIn(heap, table, [&](WeakPair pair) {
        if (accepts(pair)) visit(pair);
      });
    });
  };
  size_t entries = 0;
  heap.forEach(Kind::kWeakMapTable, [&](Word table) { entries += integerOf(itemOf(table, 0)); });
  while (size_t{6} << bucketBits_ < entries) bucketBits_++;

  // Each bucket is counted at its index + 2. After the sums, index + 1 has the bucket's start, and
  // serves as its cursor while it is filled. That leaves each bucket's start at its own index.
  starts_.extend((size_t{1} << bucketBits_) + 2);
  forEachPair([&](WeakPair pair) { starts_[bucketOf(pair.key()) + 2]++; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  slots_.extend(starts_[starts_.size() - 1]);
  forEachPair([&](WeakPair pair) {
    const Address base = Slice::baseOf(pair.slot);
    if (bases_.empty() || bases_.back() != base) bases_.push_back(base);
    slots_[starts_[bucketOf(pair.key()) + 1]++] =
        static_cast<uint32_t>((bases_.size() - 1) << kWordBits | (pair.slot - base) / kWordBytes);
  });
  check(bases_.size() <= size_t{1} << (32 - kWordBits), "WeakMaps are spread over more than 32 GB");
}

uint32_t WeakPairs::positionOf(WeakPair pair) const {
  const size_t bucket = bucketOf(pair.key());
  uint32_t first = starts_[bucket];
  for (uint32_t end = starts_[bucket + 1]; first < end;) {
    const uint32_t middle = first + (end - first) / 2;
    if ((*this)[middle].slot < pair.slot) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

}  // namespace heapline::walker

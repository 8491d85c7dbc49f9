// The entries of WeakMaps, found by their keys. A value lives as long as its key and its table both
// do, and nothing in a key says which tables it is in.
//
// The index takes five or six bytes for each entry, since it only points into V8's own tables.
#pragma once

#include <functional>
#include <vector>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// An entry of a table, by the address of its key's slot. The value is in the next.
struct WeakPair {
  Address slot;
  [[nodiscard]] Word key() const { return load(slot); }
  [[nodiscard]] Word value() const { return load(slot + kWordBytes); }
};

// Leaves out entries whose value is no object of its own, as in a WeakSet.
template <typename Visit>
void forEachPairIn(const LiveHeap& heap, Word table, Visit&& visit) {
  constexpr size_t kFirstEntry = 3;
  for (size_t at = kFirstEntry; at + 1 < lengthOf(table); at += 2) {
    const WeakPair pair{startOf(table) + kArrayHeaderBytes + at * kWordBytes};
    if (isStrong(pair.value()) && !heap.isConstant(pair.value())) visit(pair);
  }
}

class WeakPairs {
 public:
  // Indexes those entries of the live tables that `accepts` takes. It is asked twice about each.
  WeakPairs(const LiveHeap& heap, const std::function<bool(WeakPair)>& accepts);

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(slots_.size()); }
  WeakPair operator[](uint32_t position) const {
    const uint32_t slot = slots_[position];
    return {bases_[slot >> kWordBits] + (slot & ((1U << kWordBits) - 1)) * kWordBytes};
  }

  // Calls visit(position, pair).
  template <typename Visit>
  void forEachWithKey(Word key, Visit&& visit) const {
    const size_t bucket = bucketOf(key);
    for (uint32_t at = starts_[bucket]; at < starts_[bucket + 1]; at++) {
      fetch(at + kFetchAhead);
      if ((*this)[at].key() == key) visit(at, (*this)[at]);
    }
  }

  // Starts to load an entry that will be read soon. Any position will do.
  void fetch(uint32_t position) const {
    if (position < size()) __builtin_prefetch(pointerTo((*this)[position].slot));
  }
  static constexpr uint32_t kFetchAhead = 16;

  // Of a pair that is in the index, which has to have been made after the objects were numbered.
  [[nodiscard]] uint32_t positionOf(WeakPair pair) const;

 private:
  static constexpr unsigned kWordBits = Slice::kAddressBits - 3;

  // Neighbours in a page get neighbouring buckets. A pass over the heap then reads the index in
  // stretches, which is several times as quick as at random.
  [[nodiscard]] size_t bucketOf(Word key) const {
    constexpr size_t kStretchBytes = 32768;
    constexpr size_t kBucketBytes = 128;
    return (spread(key / kStretchBytes, bucketBits_) + key % kStretchBytes / kBucketBytes) &
           ((size_t{1} << bucketBits_) - 1);
  }

  unsigned bucketBits_ = 1;
  Column<uint32_t> starts_;  // By bucket: where its part of slots_ starts.
  Column<uint32_t> slots_;   // A position in bases_, and a word in that slice of addresses.
  std::vector<Address> bases_;
};

}  // namespace heapline::walker

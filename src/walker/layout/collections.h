// The entries of Maps and Sets, and the lengths of arrays.
#pragma once

#include <optional>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

class Collections {
 public:
  explicit Collections(const LiveHeap& heap)
      : heap_(heap),
        arrayType_(heap.reader.handover.constants.type("JS_ARRAY")),
        mapType_(heap.reader.handover.constants.type("JS_MAP")),
        setType_(heap.reader.handover.constants.type("JS_SET")) {}

  [[nodiscard]] bool isArray(Word object) const { return instanceTypeOf(object) == arrayType_; }
  [[nodiscard]] bool isMap(Word object) const { return instanceTypeOf(object) == mapType_; }

  // Of a Map or a Set, or 0.
  [[nodiscard]] Word tableOf(Word object) const {
    if (!isMap(object) && instanceTypeOf(object) != setType_) return 0;
    const Word table = field(object, offset::kTable);
    const bool isWhole = heap_.is(table, Kind::kHashTable) && lengthOf(table) > kBuckets &&
                         isSmallInteger(itemOf(table, kEntries));
    return isWhole ? table : 0;
  }

  // An array's length, or the size of a Map or a Set.
  [[nodiscard]] std::optional<uint32_t> sizeOf(Word object) const {
    if (const Word table = tableOf(object)) return countAt(table, kEntries);
    if (!isArray(object) || !isSmallInteger(field(object, kArrayLength))) return std::nullopt;
    return static_cast<uint32_t>(integerOf(field(object, kArrayLength)));
  }

  // Calls visit(the key's position in the table, key, value), in the order of insertion. A Set's
  // value is its key.
  template <typename Visit>
  void forEachEntry(Word object, Visit&& visit) const {
    const Word table = tableOf(object);
    if (table == 0) return;
    const size_t width = isMap(object) ? 3 : 2;  // The last links the entries of one bucket.
    const size_t first = kBuckets + 1 + countAt(table, kBuckets);
    const size_t used = size_t{countAt(table, kEntries)} + countAt(table, kDeleted);
    const size_t end = std::min(first + width * used, lengthOf(table));
    for (size_t at = first; at + width <= end; at += width) {
      const Word key = itemOf(table, at);
      // A deleted entry has one of V8's holes, which differ between versions, in both places.
      const Word value = itemOf(table, at + width - 2);
      if (isSmallInteger(key) || isProgramsValue(key)) visit(static_cast<uint32_t>(at), key, value);
    }
  }

 private:
  static constexpr size_t kArrayLength = 24;
  static constexpr size_t kEntries = 0, kDeleted = 1, kBuckets = 2;

  static uint32_t countAt(Word table, size_t at) {
    return static_cast<uint32_t>(integerOf(itemOf(table, at)));
  }
  [[nodiscard]] bool isProgramsValue(Word word) const {
    if (heap_.isConstant(word)) return word != heap_.values.hole;
    return heap_.live.has(word) && mapOf(word) != mapOf(heap_.values.hole);
  }

  const LiveHeap& heap_;
  const int arrayType_, mapType_, setType_;
};

}  // namespace heapline::walker

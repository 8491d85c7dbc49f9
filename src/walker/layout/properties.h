// The properties and the elements of JavaScript objects.
#pragma once

#include <algorithm>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// Where the objects of one map keep one property.
struct PropertySlot {
  enum class Place : uint8_t { kInObject, kInArray, kInMap };
  Word key;
  Place place;
  bool isNumber;     // The slot has a small integer or a boxed number, and never anything else.
  size_t offset;     // In the object, or in its array of properties.
  Word sharedValue;  // For kInMap.
};

// For a map that is not a dictionary's. In the order in which the properties were added.
template <typename Visit>
void forEachPropertySlot(const LiveHeap& heap, MapView map, Visit&& visit) {
  constexpr uint32_t kIsInMap = 1U << 5U;
  constexpr uint32_t kSmallInteger = 1, kDouble = 2;
  const Word descriptors = map.descriptors();
  if (!heap.is(descriptors, Kind::kDescriptors)) return;
  const size_t count = std::min<size_t>(map.propertyCount(), field<uint16_t>(descriptors, 8));
  const size_t inObject = map.objectWords() - map.firstPropertyWord();
  for (size_t at = 0; at < count; at++) {
    const size_t entry = heap.reader.offsets.descriptors + 3 * kWordBytes * at;
    const Word key = field(descriptors, entry);
    const auto details = static_cast<uint32_t>(integerOf(field(descriptors, entry + kWordBytes)));
    const size_t index = details >> 19U & 1023U;
    const uint32_t representation = details >> 6U & 7U;
    const bool isNumber = representation == kSmallInteger || representation == kDouble;
    using Place = PropertySlot::Place;
    if ((details & kIsInMap) != 0) {
      visit(PropertySlot{key, Place::kInMap, false, 0, field(descriptors, entry + 2 * kWordBytes)});
    } else if (index < inObject) {
      visit(PropertySlot{key, Place::kInObject, isNumber,
                         kWordBytes * (map.firstPropertyWord() + index), 0});
    } else {
      visit(PropertySlot{key, Place::kInArray, isNumber,
                         kArrayHeaderBytes + kWordBytes * (index - inObject), 0});
    }
  }
}

inline Word valueIn(const LiveHeap& heap, Word object, const PropertySlot& slot) {
  if (slot.place == PropertySlot::Place::kInObject) return field(object, slot.offset);
  if (slot.place == PropertySlot::Place::kInMap) return slot.sharedValue;
  const Word array = field(object, offset::kProperties);
  const bool isThere =
      heap.is(array, Kind::kPropertyArray) && slot.offset < heap.reader.extentOf(array).bytes;
  return isThere ? field(array, slot.offset) : 0;
}

// For an object whose map is a dictionary's. Calls visit(key, value).
template <typename Visit>
void forEachDictionaryEntry(const LiveHeap& heap, Word object, Visit&& visit) {
  const Word table = field(object, offset::kProperties);
  if (!heap.is(table, Kind::kHashTable)) return;
  if (heap.reader.kindOf(object) == Kind::kGlobalObject) {
    for (size_t at = 0; at < lengthOf(table); at++) {
      const Word cell = itemOf(table, at);
      if (heap.is(cell, Kind::kPropertyCell))
        visit(field(cell, offset::kCellName), field(cell, offset::kCellValue));
    }
    return;
  }
  constexpr size_t kFirstEntry = 6;  // Each has a key, a value and details.
  for (size_t at = kFirstEntry; at + 2 < lengthOf(table); at += 3) {
    if (!heap.isConstant(itemOf(table, at))) visit(itemOf(table, at), itemOf(table, at + 1));
  }
}

// The value under an interned key, or 0. O(properties).
inline Word ownProperty(const LiveHeap& heap, Word object, Word key) {
  Word found = 0;
  const MapView map{mapOf(object)};
  if (map.isOfDictionary()) {
    forEachDictionaryEntry(heap, object, [&](Word name, Word value) {
      if (name == key) found = value;
    });
  } else {
    forEachPropertySlot(heap, map, [&](const PropertySlot& slot) {
      if (slot.key == key) found = valueIn(heap, object, slot);
    });
  }
  return found;
}

// Calls visit(index, value) for each element, if the object keeps them in a dictionary.
template <typename Visit>
void forEachSparseElement(const LiveHeap& heap, Word object, Visit&& visit) {
  constexpr size_t kFirstEntry = 4;
  const Word store = field(object, offset::kElements);
  if (!heap.is(store, Kind::kHashTable) || !MapView{mapOf(object)}.hasSparseElements()) return;
  for (size_t at = kFirstEntry; at + 2 < lengthOf(store); at += 3) {
    const Word index = itemOf(store, at);
    const Word value = itemOf(store, at + 1);
    if (isSmallInteger(index)) visit(static_cast<uint32_t>(integerOf(index)), value);
    if (heap.is(index, Kind::kNumber))
      visit(static_cast<uint32_t>(field<double>(index, offset::kNumberValue)), value);
  }
}

// Calls visit(index, value) for each element that is an object.
template <typename Visit>
void forEachElement(const LiveHeap& heap, Word object, Visit&& visit) {
  const Word store = field(object, offset::kElements);
  if (store == heap.emptyArray || !heap.live.has(store)) return;
  const Word hole = heap.values.hole;
  const auto visitObject = [&](uint32_t index, Word value) {
    if (isStrong(value) && value != hole) visit(index, value);
  };
  if (heap.reader.kindOf(store) != Kind::kFixedArray)
    return forEachSparseElement(heap, object, visitObject);
  for (size_t at = 0, length = lengthOf(store); at < length; at++)
    visitObject(static_cast<uint32_t>(at), itemOf(store, at));
}

}  // namespace heapline::walker

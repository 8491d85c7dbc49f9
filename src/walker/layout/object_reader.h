// Tells objects from other words, and gives each its type and its size.
//
// No V8 page header is read. A word is taken for an object only if it is tagged as one, its memory
// can be read, and its first word leads to a map. So most raw data needs no description.
#pragma once

#include "walker/handover.h"
#include "walker/layout/address_space.h"
#include "walker/layout/object_types.h"

namespace heapline::walker {

// An object's size, and the offsets between which it may have slots.
struct Extent {
  size_t bytes;  // 0 if the walker does not know the type.
  size_t firstSlot;
  size_t endOfSlots;
};

class ObjectReader {
 public:
  // Learns from the known objects what V8 does not publish.
  ObjectReader(const Handover& given, const AddressSpace& addressSpace);

  // These three are safe for any word, and slow. LiveHeap has quick ones for after the marking.
  [[nodiscard]] bool isMap(Word word) const;
  [[nodiscard]] bool isObject(Word word) const;
  [[nodiscard]] bool is(Word word, Kind kind) const {
    return isObject(word) && kindOf(word) == kind;
  }

  [[nodiscard]] const ObjectType& typeIn(MapView map) const { return types_[map.instanceType()]; }
  [[nodiscard]] const ObjectType& typeOf(Word object) const { return typeIn({mapOf(object)}); }
  [[nodiscard]] Kind kindOfType(size_t instanceType) const { return types_[instanceType].kind; }
  [[nodiscard]] Kind kindOf(Word object) const { return typeOf(object).kind; }

  [[nodiscard]] Extent extentOf(Word object, MapView map, const ObjectType& type) const {
    size_t bytes = kWordBytes * map.objectWords();
    if (bytes == 0) {
      if (type.sizing != Sizing::kFormula) return irregularExtentOf(object, map, type.sizing);
      const size_t count = field<uint32_t>(object, type.formula.countOffset);
      bytes = roundToWords(type.formula.headerBytes + type.formula.itemBytes * count);
    }
    return {bytes, kWordBytes, type.body == Body::kRaw ? kWordBytes : bytes};
  }
  [[nodiscard]] Extent extentOf(Word object) const {
    return extentOf(object, {mapOf(object)}, typeOf(object));
  }

  // A native context ends in a weak link to the next one, and a pointer to its microtask queue.
  static size_t nextContextOffset(const Extent& extent) { return extent.bytes - 2 * kWordBytes; }
  static size_t microtaskQueueOffset(const Extent& extent) { return extent.bytes - kWordBytes; }

  // The code that a function has in the dispatch table, or 0 where there is no such table.
  [[nodiscard]] Word dispatchedCode(Word function) const {
    if (dispatchTable_ == 0) return 0;
    const Address entry = dispatchEntry(dispatchTable_, function);
    return space.canRead(entry, 2 * kWordBytes) ? codeIn(entry) : 0;
  }
  [[nodiscard]] AddressRange dispatchTable() const;

  const Handover& handover;
  const AddressSpace& space;
  const Offsets offsets;

 private:
  static Address dispatchEntry(Address table, Word function) {
    return table + 2 * kWordBytes * (field<uint32_t>(function, offset::kDispatchHandle) >> 8U);
  }
  static Word codeIn(Address entry) { return load(entry + kWordBytes) >> 16U | 1U; }

  [[nodiscard]] Extent irregularExtentOf(Word object, MapView map, Sizing sizing) const;
  [[nodiscard]] Extent instructionsExtentOf(Word object) const;
  [[nodiscard]] size_t offsetOf(Word value, Word object) const;
  void checkKnownObjects() const;
  void learnWeakTypes();
  void findDispatchTable();

  ObjectTypes types_;
  int mapType_;
  Address dispatchTable_ = 0;
};

}  // namespace heapline::walker

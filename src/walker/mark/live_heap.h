// An isolate's heap, with what is alive in it. marker.h fills it, and everything else only reads.
#pragma once

#include "walker/mark/live_set.h"
#include "walker/mark/roots.h"

namespace heapline::walker {

class LiveHeap {
 public:
  LiveHeap(const Handover& handover, const AddressSpace& addressSpace)
      : space(addressSpace),
        reader(handover, space),
        roots(reader),
        emptyArray(field(handover.known(Known::kMarker), offset::kElements)),
        values(handover.values) {}

  // Safe for any word.
  [[nodiscard]] bool is(Word word, Kind kind) const {
    return live.has(word) && reader.kindOf(word) == kind;
  }
  [[nodiscard]] bool isString(Word word) const {
    return live.has(word) && walker::isString(reader.kindOf(word));
  }

  // `undefined`, `null`, a boolean, the hole or the empty array. Nearly everything refers to them.
  [[nodiscard]] bool isConstant(Word word) const {
    const auto& [undefined, hole, null, yes, no] = values;
    return word == emptyArray || word == undefined || word == hole || word == null || word == yes ||
           word == no;
  }

  // A quick test that rules out most objects. An object that has been a WeakMap's key has a hash,
  // which it keeps in the slot for its properties, so that slot is no longer the empty array.
  [[nodiscard]] bool couldBeWeakKey(Word object, Kind kind) const {
    return isJsObject(kind) ? field(object, offset::kProperties) != emptyArray
                            : kind == Kind::kSymbol || kind == Kind::kProxy;
  }

  template <typename Visit>
  void forEach(Visit&& visit) const {
    for (const auto& slice : live.slices()) slice->forEach(visit);
  }
  // Passes over slices that have none. `visit` may mark more objects.
  template <typename Visit>
  void forEach(Kind kind, Visit&& visit) const {
    for (size_t at = 0; at < live.slices().size(); at++) {
      if (!live.slices()[at]->hasAny(kind)) continue;
      live.slices()[at]->forEach([&](Word object) {
        if (reader.kindOf(object) == kind) visit(object);
      });
    }
  }

  const AddressSpace& space;
  const ObjectReader reader;
  Roots roots;
  LiveSet live;
  const Word emptyArray;
  const FixedValues values;
};

}  // namespace heapline::walker

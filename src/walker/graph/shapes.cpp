#include "walker/graph/shapes.h"

namespace heapline::walker {
namespace {

// A heap of many `vm` contexts has a map for every few objects, so the cache starts anew at this.
constexpr size_t kMaxCachedBytes = size_t{512} << 10U;
constexpr size_t kMinLargeTableSlots = 512;
constexpr int kMaxTransitions = 2048;
constexpr int kMaxPrototypes = 128;

}  // namespace

const Shape& Shapes::find(Word object) {
  if (const auto known = byMap_.find(mapOf(object)); known != byMap_.end()) return known->second;
  if (cachedBytes_ > kMaxCachedBytes) {
    std::erase_if(byMap_, [](const auto& entry) { return entry.second.holds == 0; });
    std::fill(recent_.begin(), recent_.end(), nullptr);
    cachedBytes_ = 0;
  }
  Shape& shape = byMap_[mapOf(object)];
  shape.map = mapOf(object);
  if (!MapView{shape.map}.isOfDictionary()) addProperties(shape);
  addClass(shape, object);
  cachedBytes_ += sizeof shape + (shape.properties.capacity() + shape.numbers.capacity()) *
                                     sizeof(Shape::Property);
  return shape;
}

void Shapes::addProperties(Shape& shape) {
  shape.properties.reserve(MapView{shape.map}.propertyCount());
  uint32_t count = 0;
  forEachPropertySlot(heap_, {shape.map}, [&](PropertySlot slot) {
    const uint32_t position = count++;
    if (slot.isNumber) return shape.numbers.push_back({slot, names_.ofKey(slot.key), position});
    if (slot.place == PropertySlot::Place::kInObject)
      shape.propertyWords.set(slot.offset / kWordBytes);
    if (slot.place != PropertySlot::Place::kInMap)
      return shape.properties.push_back({slot, names_.ofKey(slot.key), position});
    forEachPartOfProperty(heap_, slot.sharedValue, [&](const char* prefix, Word part) {
      slot.sharedValue = part;
      shape.properties.push_back(
          {slot, prefix == nullptr ? names_.ofKey(slot.key) : names_.ofAccessor(prefix, slot.key),
           position});
    });
  });
}

// A search is linear, and one large prototype can be that of many maps.
Word Shapes::lookUp(Word object, Word key) {
  const Word table = field(object, offset::kProperties);
  if (!heap_.is(table, Kind::kHashTable) || lengthOf(table) < kMinLargeTableSlots)
    return ownProperty(heap_, object, key);
  const auto [entry, isNew] = inLargeObjects_.try_emplace({object, key});
  if (isNew) entry->second = ownProperty(heap_, object, key);
  return entry->second;
}

Word Shapes::tagOf(Word object) {
  const Word tag = lookUp(object, heap_.reader.handover.known(Known::kToStringTag));
  return heap_.isString(tag) ? tag : 0;
}

std::optional<ObjectClass> Shapes::classOfConstructor(Word function, Word nameKey) {
  if (!heap_.is(function, Kind::kFunction)) return std::nullopt;
  const Word shared = field(function, heap_.reader.offsets.shared);
  const Word given = nameKey == 0 ? 0 : lookUp(function, nameKey);
  const StringId name =
      names_.ofClass(heap_.isString(given) ? given : functions_.inferredNameOf(shared));
  if (name == 0 || names_.text(name) == "Object") return std::nullopt;
  return ObjectClass{name, shared};
}

// By the rules of V8's own snapshots: the map's constructor, unless `new` named a subclass; or else
// the first Symbol.toStringTag or `constructor` up the prototypes.
void Shapes::addClass(Shape& shape, Word object) {
  const MapView map{shape.map};
  const TypeLabel& label = labels_[map.instanceType()];
  shape.objectClass = {label.name};
  if (label.nodeType != NodeType::kObject) return;
  const Handover& handover = heap_.reader.handover;
  if (map.isOfBaseClass() && !map.isOfPrototype()) {
    Word origin = map.origin();
    for (int step = 0; step < kMaxTransitions && heap_.is(origin, Kind::kMap); step++)
      origin = MapView{origin}.origin();
    const Word nameKey =
        handover.layout.classesGoByNameProperty ? handover.known(Known::kNameKey) : 0;
    if (const auto found = classOfConstructor(origin, nameKey)) {
      shape.objectClass = *found;
      return;
    }
  }
  shape.mayHaveOwnTag =
      map.isOfDictionary() || lookUp(object, handover.known(Known::kToStringTag)) != 0;
  Word prototype = map.prototype();
  for (int step = 0; step < kMaxPrototypes && heap_.live.has(prototype) &&
                     isJsObject(heap_.reader.kindOf(prototype));
       step++, prototype = MapView{mapOf(prototype)}.prototype()) {
    const Word tag = tagOf(prototype);
    const auto found =
        tag != 0 ? ObjectClass{names_.ofClass(tag)}
                 : classOfConstructor(lookUp(prototype, handover.known(Known::kConstructorKey)));
    if (found) {
      shape.objectClass = *found;
      return;
    }
  }
}

}  // namespace heapline::walker

// What all objects of one map have in common, worked out once: their class and their properties.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "walker/graph/functions.h"
#include "walker/graph/type_labels.h"
#include "walker/layout/properties.h"

namespace heapline::walker {

struct ObjectClass {
  StringId name = 0;
  Word constructor = 0;  // Its SharedFunctionInfo, if the name is a constructor's.
};

struct Shape {
  struct Property {
    PropertySlot slot;
    StringId name;
    uint32_t position;  // Among all the properties.
  };

  Word map = 0;
  ObjectClass objectClass;
  bool mayHaveOwnTag = false;        // An object's own Symbol.toStringTag would overrule the class.
  std::vector<Property> properties;  // Those that can refer to an object. None for a dictionary.
  std::vector<Property> numbers;     // Those that cannot.
  std::bitset<256> propertyWords;    // Of those in the object itself.
  mutable uint32_t holds = 0;
};

// Keeps a shape in the cache. Whoever goes through an object's properties may ask about their
// values, and any such question can empty the cache.
class HeldShape {
 public:
  explicit HeldShape(const Shape& shape) : shape_(shape) { shape_.holds++; }
  HeldShape(const HeldShape&) = delete;
  HeldShape& operator=(const HeldShape&) = delete;
  ~HeldShape() { shape_.holds--; }

  const Shape& operator*() const { return shape_; }
  const Shape* operator->() const { return &shape_; }

 private:
  const Shape& shape_;
};

// Calls visit(prefix, value) for the references that one property makes: to its value with a null
// prefix, and to an accessor's functions with "get" and "set".
template <typename Visit>
void forEachPartOfProperty(const LiveHeap& heap, Word value, Visit&& visit) {
  if (!heap.live.has(value) || value == heap.values.hole) return;
  const Kind kind = heap.reader.kindOf(value);
  if (kind != Kind::kNativeAccessor) visit(nullptr, value);
  if (kind != Kind::kAccessorPair) return;
  for (const auto& [prefix, at] : {std::pair("get", offset::kGetter), {"set", offset::kSetter}}) {
    if (!heap.isConstant(field(value, at))) visit(prefix, field(value, at));
  }
}

class Shapes {
 public:
  Shapes(const LiveHeap& heap, const Functions& functions, const std::vector<TypeLabel>& labels,
         Names& names)
      : heap_(heap), functions_(functions), labels_(labels), names_(names) {}

  HeldShape of(Word object) {
    const Shape*& recent = recent_[spread(mapOf(object), kRecentBits)];
    if (recent == nullptr || recent->map != mapOf(object)) recent = &find(object);
    return HeldShape(*recent);
  }

  ObjectClass classOf(Word object) {
    const HeldShape shape = of(object);
    const Word tag = shape->mayHaveOwnTag ? tagOf(object) : 0;
    return tag == 0 ? shape->objectClass : ObjectClass{names_.ofClass(tag)};
  }

 private:
  static constexpr unsigned kRecentBits = 10;

  const Shape& find(Word object);
  void addProperties(Shape& shape);
  void addClass(Shape& shape, Word object);
  // Nothing for `Object` and for a function without a name. With `nameKey`, a string in the
  // function's own property of that key overrules its name in the source.
  std::optional<ObjectClass> classOfConstructor(Word function, Word nameKey = 0);
  Word tagOf(Word object);
  Word lookUp(Word object, Word key);

  const LiveHeap& heap_;
  const Functions& functions_;
  const std::vector<TypeLabel>& labels_;
  Names& names_;
  std::unordered_map<Word, Shape> byMap_;
  size_t cachedBytes_ = 0;
  std::map<std::pair<Word, Word>, Word> inLargeObjects_;  // By object and key.
  std::vector<const Shape*> recent_ = std::vector<const Shape*>(size_t{1} << kRecentBits);
};

}  // namespace heapline::walker

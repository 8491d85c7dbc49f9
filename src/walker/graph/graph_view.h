// A marked heap as the nodes and edges of a snapshot. Nothing is stored per object: each question
// reads V8's memory again.
#pragma once

#include "walker/graph/shapes.h"
#include "walker/graph/variables.h"
#include "walker/mark/marker.h"
#include "walker/mark/weak_pairs.h"

namespace heapline::walker {

// A live object, with what nearly every question about it needs.
struct Subject {
  Word object;
  MapView map;
  const ObjectType& type;
  const TypeLabel& label;
  Extent extent;
};

struct NodeName {
  NodeType type;
  StringId name;
};

// The nodes before this one are the root, "(GC roots)", and one for each RootGroup.
constexpr Node kFirstHeapNode = 2 + kRootGroupNames.size();

// What DevTools shows as @id. Those of objects on the heap are odd.
constexpr uint64_t idOf(uint32_t number) { return 2 * uint64_t{number} + 1; }

// Counting edges is quicker without working out their names.
enum class EdgeNames : bool { kLeftOut, kGiven };

class GraphView {
 public:
  // The objects have to be numbered. `redaction` may be null.
  GraphView(const LiveHeap& liveHeap, const Marking& marking, Redaction* redaction);

  [[nodiscard]] Subject subject(Word object) const {
    const MapView map{mapOf(object)};
    const ObjectType& type = heap.reader.typeIn(map);
    return {object, map, type, labels_[map.instanceType()],
            heap.reader.extentOf(object, map, type)};
  }

  [[nodiscard]] const TypeLabel& labelOf(Word object) const {
    return labels_[MapView{mapOf(object)}.instanceType()];
  }

  // Not for a string that has text of its own.
  NodeName nameOf(const Subject& subject) {
    if (subject.label.nodeType == NodeType::kObject && isJsObject(subject.type.kind))
      return {NodeType::kObject, shapes_.classOf(subject.object).name};
    const Kind kind = subject.type.kind;
    if (kind >= Kind::kFixedArray && kind <= Kind::kDescriptors)
      return {subject.label.nodeType, subject.label.name};
    return nameOfOther(subject);
  }

  // Where a closure's function, or an object's constructor, starts.
  SourcePosition positionOf(Word object);

  HeldShape shapeOf(Word object) { return shapes_.of(object); }

  // See Variables::of.
  std::vector<StringId> variablesOf(Word context) { return variables_.of(context); }

  // Calls visit(type, name or index, target), always in the same order. A target can be any word,
  // and the edge counts only if it is alive.
  template <EdgeNames kNames, typename Visit>
  void forEachEdge(const Subject& subject, Visit&& visit) {
    const Word object = subject.object;
    const Kind kind = subject.type.kind;
    if (isJsObject(kind)) {
      const HeldShape shape = shapes_.of(object);
      visitProperties<kNames>(subject, *shape, visit);
      visitSlots(subject, visit, [&](size_t word, Word) { return shape->propertyWords[word]; });
      if (kind != Kind::kObject) visitHiddenParts(subject, visit);
    } else if (kind >= Kind::kFixedArray && kind <= Kind::kWeakMapTable) {
      visitItems(subject, visit);
    } else if (kind == Kind::kContext) {
      const std::vector<StringId> variables = variables_.of(object);
      visitSlots(subject, visit, [&](size_t word, Word value) {
        if (word >= variables.size() || variables[word] == 0) return false;
        visit(EdgeType::kContext, variables[word], value);
        return true;
      });
    } else {
      visitSlots(subject, visit, [](size_t, Word) { return false; });
    }
    if (subject.label.showsMap) visit(EdgeType::kInternal, fixed_.map, subject.map.map);
    if (pairs.size() == 0 || !heap.couldBeWeakKey(object, kind)) return;
    pairs.forEachWithKey(object, [&](uint32_t position, WeakPair pair) {
      visit(EdgeType::kInternal, names.ofPair(position), pair.value());
    });
  }

  const LiveHeap& heap;
  const WeakPairs pairs;  // Those whose key is alive.
  Names names;

 private:
  // Bound arguments after these are reached through their array alone.
  static constexpr size_t kNamedBoundArguments = 8;
  struct FixedNames {
    explicit FixedNames(Names& names);
    StringId map, proto, prototype, code, weak, privateSymbol;
    std::array<StringId, kNamedBoundArguments> boundArguments{};
  };

  NodeName nameOfOther(const Subject& subject);
  [[nodiscard]] bool hasScatteredElements(Word object) const;
  [[nodiscard]] bool hasScatteredItems(const Subject& array) const;

  template <EdgeNames kNames, typename Visit>
  void visitProperties(const Subject& subject, const Shape& shape, Visit& visit) {
    const Word object = subject.object;
    for (const Shape::Property& property : shape.properties)
      visit(EdgeType::kProperty, property.name, valueIn(heap, object, property.slot));
    if (subject.map.isOfDictionary()) {
      forEachDictionaryEntry(heap, object, [&](Word key, Word value) {
        forEachPartOfProperty(heap, value, [&](const char* prefix, Word part) {
          if (kNames == EdgeNames::kLeftOut) return visit(EdgeType::kProperty, 0, part);
          visit(EdgeType::kProperty,
                prefix == nullptr ? names.ofKey(key) : names.ofAccessor(prefix, key), part);
        });
      });
    }
    if (field(object, offset::kElements) != heap.emptyArray) {
      const bool renumbers = names.isRedacting() && hasScatteredElements(object);
      uint32_t count = 0;
      forEachElement(heap, object, [&](uint32_t index, Word value) {
        visit(EdgeType::kElement, renumbers ? count++ : index, value);
      });
    }
    visit(EdgeType::kProperty, fixed_.proto, subject.map.prototype());
  }

  // References that are in no slot of the object's own.
  template <typename Visit>
  void visitHiddenParts(const Subject& subject, Visit& visit) {
    const Word object = subject.object;
    if (subject.type.kind == Kind::kFunction) {
      visit(EdgeType::kInternal, fixed_.code, heap.reader.dispatchedCode(object));
      if (subject.map.firstPropertyWord() * kWordBytes <= offset::kPrototypeOrInitialMap) return;
      const Word held = field(object, offset::kPrototypeOrInitialMap);
      if (!heap.isConstant(held))
        visit(EdgeType::kProperty, fixed_.prototype,
              heap.is(held, Kind::kMap) ? MapView{held}.prototype() : held);
    } else if (subject.type.kind == Kind::kBoundFunction) {
      const Word arguments = field(object, offset::kBoundArguments);
      if (!heap.is(arguments, Kind::kFixedArray)) return;
      for (size_t at = 0; at < std::min(lengthOf(arguments), kNamedBoundArguments); at++)
        visit(EdgeType::kShortcut, fixed_.boundArguments[at], itemOf(arguments, at));
    } else if (subject.type.kind == Kind::kWrapper) {
      heap.roots.forEachHeldBy(object, [&](Word held) { visit(EdgeType::kHidden, 0, held); });
    }
  }

  template <typename Visit>
  void visitItems(const Subject& subject, Visit& visit) {
    const bool isWeak = subject.type.kind == Kind::kWeakMapTable;
    const bool renumbers = names.isRedacting() && hasScatteredItems(subject);
    for (size_t at = 0, count = 0, length = lengthOf(subject.object); at < length; at++) {
      const Word item = itemOf(subject.object, at);
      if (isStrong(item) && !heap.isConstant(item))
        visit(isWeak ? EdgeType::kWeak : EdgeType::kInternal,
              names.ofSlot(renumbers ? count++ : at), item);
    }
    if (!isWeak) return;
    forEachPairIn(heap, subject.object, [&](WeakPair pair) {
      if (heap.live.has(pair.key()))
        visit(EdgeType::kInternal, names.ofPair(pairs.positionOf(pair)), pair.value());
    });
  }

  // `isTaken(word's position, its value)` says whether the slot has had its edge.
  template <typename Visit, typename IsTaken>
  void visitSlots(const Subject& subject, Visit& visit, IsTaken isTaken) {
    const size_t weakOffset = subject.type.kind == Kind::kNativeContext
                                  ? ObjectReader::nextContextOffset(subject.extent)
                                  : 0;
    for (size_t at = subject.extent.firstSlot; at < subject.extent.endOfSlots; at += kWordBytes) {
      const Word value = field(subject.object, at);
      const size_t word = at / kWordBytes;
      if (!isStrongOrWeak(value) || isTaken(word, value) || heap.isConstant(value) ||
          hasWord(subject.type.rawWords, at))
        continue;
      if (!isStrong(value) || hasWord(subject.type.weakWords, at) || at == weakOffset) {
        visit(EdgeType::kWeak, fixed_.weak, asStrong(value));
      } else if (word < subject.label.fields.size() && subject.label.fields[word] != 0) {
        visit(EdgeType::kInternal, subject.label.fields[word], value);
      } else {
        visit(EdgeType::kHidden, static_cast<uint32_t>(word), value);
      }
    }
  }

  const FixedNames fixed_;
  const std::vector<TypeLabel> labels_;
  Functions functions_;
  Shapes shapes_;
  Variables variables_;
  WordCache<StringId, 12> functionNames_;  // By SharedFunctionInfo.
};

}  // namespace heapline::walker

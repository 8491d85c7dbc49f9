#include "walker/graph/graph_view.h"

#include "core/analysis/privacy/redaction.h"

namespace heapline::walker {

GraphView::FixedNames::FixedNames(Names& names)
    : map(names.intern("map")),
      proto(names.intern("__proto__")),
      prototype(names.intern("prototype")),
      code(names.intern("code")),
      weak(names.intern("target")),
      privateSymbol(names.intern("private symbol")) {
  for (size_t at = 0; at < boundArguments.size(); at++)
    boundArguments[at] = names.intern("bound_argument_" + std::to_string(at));
}

GraphView::GraphView(const LiveHeap& liveHeap, const Marking& marking, Redaction* redaction)
    : heap(liveHeap),
      pairs(heap, [&](WeakPair pair) { return heap.live.has(pair.key()); }),
      names(heap, redaction),
      fixed_(names),
      labels_(labelTypes(heap.reader, names)),
      functions_(heap),
      shapes_(heap, functions_, labels_, names),
      variables_(heap, names) {
  names.endFixedNames(marking.arraySlots, pairs.size());
}

NodeName GraphView::nameOfOther(const Subject& subject) {
  const Word object = subject.object;
  const auto ofFunction = [&](Word shared) {
    return functionNames_.get(shared, [&] { return names.ofFunction(functions_.nameOf(shared)); });
  };
  const NodeType type = subject.label.nodeType;
  switch (subject.type.kind) {
    case Kind::kFunction: return {type, ofFunction(field(object, heap.reader.offsets.shared))};
    case Kind::kSharedFunction: return {type, ofFunction(object)};
    case Kind::kScript: return {type, names.ofScript(field(object, offset::kScriptName))};
    case Kind::kRegExp: return {type, names.ofValue(field(object, offset::kRegExpSource))};
    case Kind::kSymbol:
      if (isPrivateSymbol(heap, object)) return {NodeType::kHidden, fixed_.privateSymbol};
      break;
    default: break;
  }
  const std::array<std::pair<Word, const char*>, 4> constants{{{heap.values.undefined, "undefined"},
                                                               {heap.values.null, "null"},
                                                               {heap.values.yes, "true"},
                                                               {heap.values.no, "false"}}};
  for (const auto& [value, name] : constants) {
    if (object == value) return {type, names.intern(name)};
  }
  return {type, subject.label.name};
}

SourcePosition GraphView::positionOf(Word object) {
  const Kind kind = heap.reader.kindOf(object);
  if (!isJsObject(kind)) return {};
  const Word function =
      kind == Kind::kGenerator ? field(object, offset::kGeneratorFunction) : object;
  if (kind != Kind::kObject && heap.is(function, Kind::kFunction))
    return functions_.positionOf(field(function, heap.reader.offsets.shared));
  const Word constructor = shapes_.classOf(object).constructor;
  return constructor == 0 ? SourcePosition() : functions_.positionOf(constructor);
}

bool GraphView::hasScatteredElements(Word object) const {
  uint32_t count = 0;
  uint32_t lastIndex = 0;
  forEachElement(heap, object, [&](uint32_t index, Word) {
    count++;
    lastIndex = std::max(lastIndex, index);
  });
  return areIndexesKeys(count, lastIndex);
}

// The array behind scattered elements would tell their indexes too.
bool GraphView::hasScatteredItems(const Subject& array) const {
  if (array.type.kind != Kind::kFixedArray) return false;
  uint32_t count = 0;
  uint32_t lastIndex = 0;
  for (uint32_t at = 0; at < lengthOf(array.object); at++) {
    const Word item = itemOf(array.object, at);
    if (!isStrong(item) || heap.isConstant(item)) continue;
    count++;
    lastIndex = at;
  }
  return areIndexesKeys(count, lastIndex);
}

}  // namespace heapline::walker

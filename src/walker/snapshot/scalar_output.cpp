#include "walker/snapshot/scalar_output.h"

#include "core/graph/scalars.h"
#include "walker/layout/collections.h"

namespace heapline::walker {
namespace {

// As many as util.inspect shows. All of a long list of numbers would be most of the file.
constexpr size_t kMaxListedNumbers = 100;
constexpr size_t kSliceStartOffset = 24, kDateValueOffset = 24;
constexpr uint64_t kHoleAmongDoubles = 0xFFF7FFFFFFF7FFFF;

class ScalarWriter {
 public:
  ScalarWriter(GraphView& graph, JsonOutput& out)
      : graph_(graph),
        heap_(graph.heap),
        constants_(heap_.reader.handover.constants),
        collections_(heap_),
        out_(out) {}

  [[gnu::flatten]] void write() {
    out_.write(std::to_string(static_cast<int>(Key::kNextNode) << 2));
    heap_.forEach([&](Word object) {
      const Kind kind = heap_.reader.kindOf(object);
      if (kind == Kind::kNumber) putDouble({}, field<double>(object, offset::kNumberValue));
      if (kind == Kind::kContext) writeVariables(object);
      if (kind == Kind::kConsString || kind == Kind::kSlicedString) writeText(object, kind);
      if (isJsObject(kind)) writeObject(object);
      node_++;
    });
  }

 private:
  using Key = Scalar::Key;
  using Type = Scalar::Kind;

  void put(const Scalar& scalar) {
    char* at = out_.cursor();
    const auto putOne = [&](uint32_t number) { at = putNumbers(at, number); };
    if (node_ != latest_) Scalar{{}, Key::kNextNode, node_ - latest_}.encode(putOne);
    latest_ = node_;
    scalar.encode(putOne);
    out_.advanceTo(at);
  }

  void put(Scalar where, Type kind, double value) {
    const bool isData =
        graph_.names.isRedacting() && (kind == Type::kInteger || kind == Type::kDouble);
    where.kind = isData ? Type::kConstant : kind;
    where.value = isData ? double{Scalar::kHiddenNumber} : value;
    put(where);
  }

  void putDouble(const Scalar& where, double value) { put(where, Type::kDouble, value); }
  void putSize(double size) { put({}, Type::kSize, size); }
  void putIfInteger(const Scalar& where, Word word) {
    if (isSmallInteger(word)) put(where, Type::kInteger, integerOf(word));
  }
  static Scalar at(size_t position) {
    return {{}, Key::kPosition, static_cast<uint32_t>(position)};
  }
  static Scalar named(StringId name, size_t position = 0) {
    return {{}, Key::kName, static_cast<uint32_t>(position), name};
  }

  void writeVariables(Word context) {
    const std::vector<StringId> names = graph_.variablesOf(context);
    const size_t words = heap_.reader.extentOf(context).bytes / kWordBytes;
    for (size_t word = 0; word < std::min(names.size(), words); word++) {
      if (names[word] != 0) putIfInteger(named(names[word]), field(context, word * kWordBytes));
    }
  }

  // A redacted file has no texts from which a reader could put this one together.
  void writeText(Word string, Kind kind) {
    if (graph_.names.isRedacting()) {
      if (lengthOf(string) > kMaxTextLength) return;
      const auto number = static_cast<double>(graph_.names.pseudonymOf(textOf(heap_, string)));
      put({Type::kDouble, Key::kPosition, Scalar::kPseudonym, 0, number});
    } else if (kind == Kind::kSlicedString) {
      putIfInteger(at(Scalar::kSliceStart), field(string, kSliceStartOffset));
      putSize(static_cast<double>(lengthOf(string)));
    }
  }

  void writeObject(Word object) {
    writeFields(object);
    const auto size = collections_.sizeOf(object);
    if (size) putSize(*size);
    writeElements(object, size.value_or(kNone));
    collections_.forEachEntry(object, [&](uint32_t position, Word key, Word value) {
      writeSlot(position, key);
      if (collections_.isMap(object)) writeSlot(position + 1, value);
    });
    const int type = instanceTypeOf(object);
    if (type == typedArrayType_ && viewBytesOffset_ != 0)
      putSize(static_cast<double>(field(object, viewBytesOffset_)));
    if (type == dateType_) writeDate(object);
  }

  void writeFields(Word object) {
    const HeldShape shape = graph_.shapeOf(object);
    for (const auto* list : {&shape->numbers, &shape->properties}) {
      for (const auto& [slot, name, position] : *list) {
        const Word value = valueIn(heap_, object, slot);
        putIfInteger(named(name, position), value);
        if (slot.isNumber && heap_.is(value, Kind::kNumber))
          putDouble(named(name, position), field<double>(value, offset::kNumberValue));
      }
    }
    if (!MapView{shape->map}.isOfDictionary()) return;
    forEachDictionaryEntry(heap_, object, [&](Word key, Word value) {
      if (isSmallInteger(value)) putIfInteger(named(graph_.names.ofKey(key)), value);
    });
  }

  void writeElements(Word object, size_t length) {
    const Word store = field(object, offset::kElements);
    if (store == heap_.emptyArray || !heap_.live.has(store)) return;
    const bool areDoubles = instanceTypeOf(store) == doublesType_;
    if (areDoubles || heap_.reader.kindOf(store) == Kind::kFixedArray) {
      for (size_t index = 0; index < std::min({length, lengthOf(store), kMaxListedNumbers});
           index++) {
        const Word item = itemOf(store, index);
        if (!areDoubles) putIfInteger(at(index), item);
        if (areDoubles && item != kHoleAmongDoubles)
          putDouble(at(index), std::bit_cast<double>(item));
      }
    } else {
      forEachSparseElement(heap_, object, [&](uint32_t index, Word value) {
        putIfInteger({{}, Key::kIndex, 0, graph_.names.isRedacting() ? kHiddenIndex : index},
                     value);
      });
    }
  }

  void writeSlot(uint32_t position, Word word) {
    putIfInteger(at(position), word);
    const auto& [undefined, hole, null, yes, no] = heap_.values;
    const std::array constants{undefined, null, yes, no};
    if (const auto* found = std::ranges::find(constants, word); found != constants.end())
      put(at(position), Type::kConstant, static_cast<double>(found - constants.begin()));
  }

  void writeDate(Word date) {
    const Word time = field(date, kDateValueOffset);
    if (heap_.reader.handover.layout.datesHaveRawTime)
      return putDouble({}, std::bit_cast<double>(time));
    if (heap_.is(time, Kind::kNumber)) putDouble({}, field<double>(time, offset::kNumberValue));
    putIfInteger({}, time);
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const Postmortem& constants_;
  const Collections collections_;
  JsonOutput& out_;
  const int doublesType_ = constants_.type("FIXED_DOUBLE_ARRAY");
  const int typedArrayType_ = constants_.type("JS_TYPED_ARRAY");
  const int dateType_ = constants_.type("JS_DATE");
  const size_t viewBytesOffset_ = constants_.has("JSArrayBufferView.byte_length")
                                      ? constants_.number("JSArrayBufferView.byte_length")
                                      : 0;
  Node node_ = kFirstHeapNode;
  Node latest_ = 0;
};

}  // namespace

void writeScalars(GraphView& graph, JsonOutput& out) { ScalarWriter(graph, out).write(); }

}  // namespace heapline::walker

#include "walker/layout/object_reader.h"

#include <algorithm>

#include "walker/failed_check.h"
#include "walker/layout/scope_info.h"

namespace heapline::walker {
namespace {

constexpr size_t kMapBytes = 72;
constexpr size_t kDispatchTableBytes = size_t{256} << 20U;  // A handle has 24 bits.

constexpr Extent withSlots(size_t bytes) { return {bytes, kWordBytes, bytes}; }
constexpr Extent withoutSlots(size_t bytes) { return {bytes, kWordBytes, kWordBytes}; }

// A header, two entries for each bucket, and a byte for each bucket and for each entry.
constexpr Extent smallTable(size_t headerBytes, size_t entryBytes, size_t buckets) {
  const size_t end = headerBytes + 2 * buckets * entryBytes;
  return {roundToWords(end + 3 * buckets), headerBytes, end};
}

}  // namespace

ObjectReader::ObjectReader(const Handover& given, const AddressSpace& addressSpace)
    : handover(given),
      space(addressSpace),
      offsets(given.constants),
      types_(given.constants, given.layout),
      mapType_(given.constants.type("MAP")) {
  checkKnownObjects();
  learnWeakTypes();
  if (handover.layout.holesEndAfterTheirMap) {
    check(isObject(handover.values.hole), "the hole is no object");
    types_[instanceTypeOf(handover.values.hole)] = {Kind::kStruct, Body::kRaw, Sizing::kMapOnly};
  }
  if (handover.layout.hasDispatchTable) findDispatchTable();
}

// A map's map is a meta map. Each native context can have its own, whose map is its own map.
bool ObjectReader::isMap(Word word) const {
  const auto couldBeMap = [&](Word map) {
    return isStrong(map) && space.canRead(startOf(map), kMapBytes);
  };
  if (!couldBeMap(word) || MapView{word}.instanceType() >= ObjectTypes::kCount) return false;
  const Word meta = mapOf(word);
  if (!couldBeMap(meta) || MapView{meta}.instanceType() != mapType_) return false;
  const Word top = mapOf(meta);
  return top == meta || (couldBeMap(top) && mapOf(top) == top);
}

bool ObjectReader::isObject(Word word) const {
  return isStrong(word) && space.canRead(startOf(word)) && isMap(mapOf(word));
}

Extent ObjectReader::irregularExtentOf(Word object, MapView map, Sizing sizing) const {
  if (sizing == Sizing::kMapOnly) return withoutSlots(kWordBytes);
  const Layout& layout = handover.layout;
  const size_t low = field<uint32_t>(object, 8);
  const size_t high = field<uint32_t>(object, 12);
  switch (sizing) {
    case Sizing::kBigInt: return withoutSlots(16 + kWordBytes * (low >> 1U));
    case Sizing::kBytecode:
      return {roundToWords(offsets.bytecode + high), kWordBytes, offsets.bytecode & ~size_t{7}};
    case Sizing::kDescriptors: return withSlots(offsets.descriptors + 24 * (low & 0xFFFFU));
    case Sizing::kFeedbackMetadata:
      return withoutSlots(
          roundToWords(16 + 4 * ((low + 5) / 6) + (layout.metadataCountsClosures ? 2 * high : 0)));
    case Sizing::kInstructions: return instructionsExtentOf(object);
    case Sizing::kPreparseData: {
      const size_t children = roundToWords(16 + low);
      return {children + kWordBytes * high, children, children + kWordBytes * high};
    }
    case Sizing::kPropertyArray: return withSlots(16 + kWordBytes * (high & 1023U));
    case Sizing::kScopeInfo: return withSlots(ScopeInfo(object, layout.scope).bytes);
    case Sizing::kSmallMap: return smallTable(16, 16, field<uint8_t>(object, 10));
    case Sizing::kSmallSet: return smallTable(16, 8, field<uint8_t>(object, 10));
    case Sizing::kSmallDictionary: return smallTable(24, 24, field<uint8_t>(object, 18));
    // The maps of WebAssembly's arrays and structs keep a size where other maps describe their
    // properties.
    case Sizing::kWasmArray: {
      const size_t itemBytes = field<uint8_t>(map.map, 9);
      const size_t bytes = 24 + roundToWords(itemBytes * field<uint32_t>(object, 16));
      return itemBytes == kWordBytes ? withSlots(bytes) : withoutSlots(bytes);
    }
    case Sizing::kWasmStruct:
      return withSlots(size_t{field<uint16_t>(map.map, 9)} << layout.wasmStructSizeShift);
    default: return withoutSlots(0);
  }
}

// Pointers inside the machine code are not followed. Optimized code holds nearly all of them
// weakly.
Extent ObjectReader::instructionsExtentOf(Word object) const {
  const auto aligned = [](size_t bytes) {
    return (bytes + kCodeAlignment - 1) & ~(kCodeAlignment - 1);
  };
  if (!handover.layout.instructionSizeIsInCode)
    return {aligned(32 + field<uint32_t>(object, 24)), kWordBytes, 24};
  const Word code = field(object, 8);
  if (!is(code, Kind::kCode)) return withoutSlots(0);
  return {aligned(size_t{16} + field<uint32_t>(code, 56) + field<uint32_t>(code, 60)), kWordBytes,
          16};
}

size_t ObjectReader::offsetOf(Word value, Word object) const {
  const size_t end = std::min(extentOf(object).bytes, 16 * kWordBytes);
  for (size_t at = kWordBytes; at < end; at += kWordBytes) {
    if (field(object, at) == value) return at;
  }
  failCheck("a known object lacks one of its references");
}

void ObjectReader::checkKnownObjects() const {
  const char* finding = "the known objects are not laid out as expected";
  check(is(handover.knownObjects, Kind::kObject), finding);
  const Word items = field(handover.knownObjects, offset::kElements);
  check(is(items, Kind::kFixedArray) && lengthOf(items) >= static_cast<size_t>(Known::kCount),
        finding);
  for (size_t at = 0; at < static_cast<size_t>(Known::kCount); at++)
    check(isObject(itemOf(items, at)), finding);
  check(is(handover.known(Known::kClosure), Kind::kFunction) &&
            is(handover.known(Known::kOtherFunction), Kind::kFunction) &&
            is(handover.known(Known::kToStringTag), Kind::kSymbol) &&
            is(handover.known(Known::kBuffer), Kind::kArrayBuffer),
        finding);
}

// V8 publishes neither these types nor their weak slots.
void ObjectReader::learnWeakTypes() {
  const Word marker = handover.known(Known::kMarker);
  const Word weakRef = handover.known(Known::kWeakRef);
  check(instanceTypeOf(weakRef) == handover.constants.type("JS_WEAK_REF"),
        "WeakRef is not V8's own");
  types_[instanceTypeOf(weakRef)].weakWords = wordBit(offsetOf(marker, weakRef));

  const Word registry = handover.known(Known::kRegistry);
  Word cell = 0;
  for (size_t at = kWordBytes; at < extentOf(registry).bytes; at += kWordBytes) {
    const Word word = field(registry, at);
    if (isObject(word) && instanceTypeOf(word) == handover.constants.type("WEAK_CELL")) cell = word;
  }
  check(cell != 0, "FinalizationRegistry is not V8's own");
  types_[instanceTypeOf(cell)].weakWords =
      wordBit(offsetOf(marker, cell)) | wordBit(offsetOf(handover.known(Known::kToken), cell));

  const Word weakMap = handover.known(Known::kWeakMap);
  check(instanceTypeOf(weakMap) == handover.constants.type("JS_WEAK_MAP") &&
            is(field(weakMap, offset::kTable), Kind::kHashTable),
        "WeakMap is not V8's own");
  types_[instanceTypeOf(field(weakMap, offset::kTable))].kind = Kind::kWeakMapTable;

  const Word scope = field(handover.known(Known::kClosure), offsets.context);
  check(is(scope, Kind::kContext) && is(MapView{mapOf(scope)}.origin(), Kind::kContext),
        "a known closure has no context");
  types_[instanceTypeOf(MapView{mapOf(scope)}.origin())] = {
      Kind::kNativeContext, Body::kMixed, Sizing::kFormula, {24, 8}};
}

// Tries each word of the isolate as the table's address. It is the right one if, for both known
// functions, the entry has a Code object and the address at which that code starts.
void ObjectReader::findDispatchTable() {
  const auto leadsToCode = [&](Address table, Known function) {
    const Address entry = dispatchEntry(table, handover.known(function));
    return space.canRead(entry, 2 * kWordBytes) && is(codeIn(entry), Kind::kCode) &&
           load(entry) == field(codeIn(entry), offset::kInstructionStart);
  };
  for (Address at = handover.isolate; at < handover.isolate + kIsolateBytes && space.canRead(at);
       at += kWordBytes) {
    const Address table = load(at);
    if (table % 4096 == 0 && leadsToCode(table, Known::kClosure) &&
        leadsToCode(table, Known::kOtherFunction)) {
      dispatchTable_ = table;
      return;
    }
  }
  failCheck("the dispatch table is not in the isolate");
}

AddressRange ObjectReader::dispatchTable() const {
  return {dispatchTable_, dispatchTable_ == 0 ? 0 : dispatchTable_ + kDispatchTableBytes};
}

}  // namespace heapline::walker

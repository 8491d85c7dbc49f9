// Where V8's objects keep the fields that the walker reads.
#pragma once

#include "walker/layout/postmortem.h"
#include "walker/layout/words.h"

namespace heapline::walker {

// The offsets that are the same in every V8 of layouts.h.
namespace offset {
constexpr size_t kProperties = 8, kElements = 16;  // Of any JavaScript object.
constexpr size_t kTable = 24;                      // Of a Map, a Set or their weak kinds.
constexpr size_t kWrappedObject = 24;              // Of a cppgc object's wrapper.
constexpr size_t kDispatchHandle = 24, kPrototypeOrInitialMap = 56;  // Of a function.
constexpr size_t kBoundArguments = 40;
constexpr size_t kGeneratorFunction = 24;
constexpr size_t kRegExpSource = 32;
constexpr size_t kScopeInfo = 16, kExtension = 32;  // Of a context.
constexpr size_t kCellName = 8, kCellValue = 24;    // Of a global variable's PropertyCell.
constexpr size_t kGetter = 8, kSetter = 16;
constexpr size_t kSymbolFlags = 12, kSymbolDescription = 16;
constexpr size_t kNumberValue = 8;
constexpr size_t kSource = 8, kScriptName = 16, kLineOffset = 24, kColumnOffset = 32,
                 kScriptId = 64;
constexpr size_t kInferredName = 8, kStartPosition = 16;  // Of UncompiledData.
constexpr size_t kInstructionStart = 40;                  // Of a Code object.
constexpr size_t kNextAllocationSite = 40;
constexpr size_t kDebuggedScript = 24;
}  // namespace offset

// A map is V8's description of an object: its type, its size and its properties.
struct MapView {
  Word map;

  [[nodiscard]] size_t objectWords() const { return field<uint8_t>(map, 8); }  // 0 if it varies.
  [[nodiscard]] size_t firstPropertyWord() const { return field<uint8_t>(map, 9); }
  [[nodiscard]] uint16_t instanceType() const { return field<uint16_t>(map, 12); }
  [[nodiscard]] bool isOfBaseClass() const { return (field<uint8_t>(map, 15) & 1U) != 0; }
  [[nodiscard]] bool hasSparseElements() const { return field<uint8_t>(map, 15) >> 2U == 13; }
  [[nodiscard]] size_t propertyCount() const { return flags() >> 10U & 1023U; }
  [[nodiscard]] bool isOfPrototype() const { return (flags() >> 20U & 1U) != 0; }
  [[nodiscard]] bool isOfDictionary() const { return (flags() >> 21U & 1U) != 0; }
  [[nodiscard]] Word prototype() const { return field(map, 24); }
  // The constructor, or the map that this one came from. A context's map has the native context.
  [[nodiscard]] Word origin() const { return field(map, 32); }
  [[nodiscard]] Word descriptors() const { return field(map, 40); }

 private:
  [[nodiscard]] uint32_t flags() const { return field<uint32_t>(map, 16); }
};

inline uint16_t instanceTypeOf(Word object) { return MapView{mapOf(object)}.instanceType(); }

// The offsets that differ between versions, as V8 publishes them.
struct Offsets {
  explicit Offsets(const Postmortem& constants)
      : shared(constants.number("JSFunction.shared")),
        context(constants.number("JSFunction.context")),
        nameOrScope(constants.number("SharedFunctionInfo.name_or_scope_info")),
        script(constants.number(constants.has("SharedFunctionInfo.script")
                                    ? "SharedFunctionInfo.script"
                                    : "SharedFunctionInfo.script_or_debug_info")),
        bytecode(constants.number("BytecodeArray.data")),
        descriptors(constants.number("DescriptorArray.header_size")),
        bufferBytes(constants.number("JSArrayBuffer.byte_length")),
        bufferData(constants.number("JSArrayBuffer.backing_store")) {}

  size_t shared;
  size_t context;
  size_t nameOrScope;
  size_t script;
  size_t bytecode;
  size_t descriptors;
  size_t bufferBytes;
  size_t bufferData;
};

}  // namespace heapline::walker

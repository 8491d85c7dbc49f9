// What the walker knows about each of V8's instance types, whose numbers change with every version.
#pragma once

#include <string_view>
#include <vector>

#include "walker/layout/fields.h"
#include "walker/layout/layouts.h"

namespace heapline::walker {

// The types that need code of their own. Whatever is kStruct is only a row of slots.
enum class Kind : uint8_t {
  kStruct,
  kFreeSpace,
  // Strings. The first three have text of their own.
  kSequentialString,
  kExternalString,
  kThinString,
  kConsString,
  kSlicedString,
  kSymbol,
  kNumber,
  // JavaScript objects, with properties and elements.
  kObject,
  kFunction,
  kBoundFunction,
  kGenerator,
  kRegExp,
  kArrayBuffer,
  kGlobalObject,
  kWrapper,
  kProxy,
  // V8's own.
  kFixedArray,
  kHashTable,
  kWeakMapTable,
  kPropertyArray,
  kPropertyCell,
  kAccessorPair,
  kNativeAccessor,
  kContext,
  kNativeContext,
  kMap,
  kDescriptors,
  kSharedFunction,
  kUncompiledData,
  kScopeInfo,
  kScript,
  kDebugInfo,
  kCode,
};

constexpr bool isString(Kind kind) {
  return kind >= Kind::kSequentialString && kind <= Kind::kSlicedString;
}
constexpr bool hasOwnText(Kind kind) {
  return kind >= Kind::kSequentialString && kind <= Kind::kThinString;
}
constexpr bool isJsObject(Kind kind) { return kind >= Kind::kObject && kind <= Kind::kWrapper; }

// How to get the size of an object whose map has none. Most follow a SizeFormula.
enum class Sizing : uint8_t {
  kUnknown,
  kFormula,
  kBigInt,
  kBytecode,
  kDescriptors,
  kFeedbackMetadata,
  kInstructions,
  kMapOnly,
  kPreparseData,
  kPropertyArray,
  kScopeInfo,
  kSmallMap,
  kSmallSet,
  kSmallDictionary,
  kWasmArray,
  kWasmStruct,
};

// What an object has after its map.
enum class Body : uint8_t {
  kMixed,   // Slots and raw data. A word counts as a reference if it leads to an object.
  kTagged,  // Only slots. One that leads nowhere means that the walker has misread something.
  kRaw,
};

struct alignas(16) ObjectType {
  Kind kind = Kind::kStruct;
  Body body = Body::kMixed;
  Sizing sizing = Sizing::kUnknown;
  SizeFormula formula;
  // One bit for each of the first 16 words.
  uint16_t weakWords = 0;  // They look like strong pointers, and yet keep nothing alive.
  uint16_t rawWords = 0;   // They are no slots, and yet could look like strong pointers.
};

class ObjectTypes {
 public:
  // Above the highest instance type of any V8 in layouts.h.
  static constexpr size_t kCount = 2304;

  ObjectTypes(const Postmortem& constants, const Layout& layout);

  const ObjectType& operator[](size_t instanceType) const { return types_[instanceType]; }
  ObjectType& operator[](size_t instanceType) { return types_[instanceType]; }

 private:
  void addStrings();
  void addJsObjects();
  void addArrays();
  void addCode(const Layout& layout);
  void addOthers();
  void addRawFields(const Layout& layout);
  // The type that is `distance` after a named one. A type that this V8 lacks goes to a spare entry.
  ObjectType& named(std::string_view name, int distance = 0);

  const Postmortem& constants_;
  std::vector<ObjectType> types_ = std::vector<ObjectType>(kCount + 1);
};

constexpr uint16_t wordBit(size_t offset) {
  return static_cast<uint16_t>(1U << offset / kWordBytes);
}
constexpr bool hasWord(uint16_t words, size_t offset) {
  return offset < 16 * kWordBytes && (words & wordBit(offset)) != 0;
}

}  // namespace heapline::walker

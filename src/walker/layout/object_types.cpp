#include "walker/layout/object_types.h"

#include "walker/failed_check.h"

namespace heapline::walker {
namespace {

constexpr SizeFormula kWords{16, 8};
constexpr SizeFormula kBytes{16, 1};

constexpr ObjectType sized(SizeFormula formula, Body body = Body::kMixed,
                           Kind kind = Kind::kStruct) {
  return {kind, body, Sizing::kFormula, formula};
}

constexpr ObjectType sized(Sizing sizing, Body body = Body::kMixed, Kind kind = Kind::kStruct) {
  return {kind, body, sizing};
}

}  // namespace

ObjectTypes::ObjectTypes(const Postmortem& constants, const Layout& layout)
    : constants_(constants) {
  for (const char* name : {"MAP", "FIXED_ARRAY", "BYTE_ARRAY", "JS_PROXY", "JS_FUNCTION"})
    check(constants_.type(name) != Postmortem::kNoType, "this Node lacks V8's instance types");
  addStrings();
  addJsObjects();
  addArrays();
  addCode(layout);
  addOthers();
  addRawFields(layout);
}

ObjectType& ObjectTypes::named(std::string_view name, int distance) {
  const int type = constants_.type(name);
  const size_t at = type == Postmortem::kNoType ? kCount : static_cast<size_t>(type + distance);
  check(at <= kCount, "an instance type is out of range");
  return types_[at];
}

// A string's type is a set of bits.
void ObjectTypes::addStrings() {
  const size_t shapeBits = constants_.number("StringRepresentationMask");
  const size_t narrowBit = constants_.number("OneByteStringTag");
  const auto isShape = [&](size_t type, const char* tag) {
    return (type & shapeBits) == constants_.number(tag);
  };
  for (size_t type = 0; type < constants_.number("FirstNonstringType"); type++) {
    const SizeFormula characters = (type & narrowBit) != 0 ? kBytes : SizeFormula{16, 2};
    ObjectType& entry = types_[type];
    if (isShape(type, "SeqStringTag"))
      entry = sized(characters, Body::kRaw, Kind::kSequentialString);
    if (isShape(type, "ExternalStringTag"))
      entry = sized(characters, Body::kRaw, Kind::kExternalString);
    if (isShape(type, "ThinStringTag")) entry.kind = Kind::kThinString;
    if (isShape(type, "ConsStringTag")) entry.kind = Kind::kConsString;
    if (isShape(type, "SlicedStringTag")) entry.kind = Kind::kSlicedString;
  }
}

void ObjectTypes::addJsObjects() {
  named("JS_PROXY").kind = Kind::kProxy;
  const auto setKind = [&](ObjectType& first, const ObjectType& last, Kind kind) {
    for (ObjectType* type = &first; type <= &last; type++) type->kind = kind;
  };
  setKind(named("JS_PROXY", 1), types_[kCount - 1], Kind::kObject);
  // Functions, class constructors, and the constructors of arrays and promises.
  setKind(named("JS_FUNCTION"), named("JS_FUNCTION", 16), Kind::kFunction);
  setKind(named("JS_ASYNC_FUNCTION_OBJECT", -1), named("JS_ASYNC_GENERATOR_OBJECT"),
          Kind::kGenerator);
  // Objects that C++ has made from a template.
  setKind(named("JS_OBJECT", 1), named("JS_DATA_VIEW", -1), Kind::kWrapper);
  named("JS_PRIMITIVE_WRAPPER", -1).kind = Kind::kWrapper;
  named("JS_BOUND_FUNCTION").kind = Kind::kBoundFunction;
  named("JS_REG_EXP").kind = Kind::kRegExp;
  named("JS_GLOBAL_OBJECT").kind = Kind::kGlobalObject;
  named("JS_ARRAY_BUFFER").kind = Kind::kArrayBuffer;
  for (const char* name : {"JS_OBJECT", "JS_ARRAY", "JS_MAP", "JS_SET"})
    named(name).body = Body::kTagged;
}

// Lists the fields that are raw data. V8 never writes some of them, so they have whatever an
// earlier object left there, which can look like a pointer to a dead object.
void ObjectTypes::addRawFields(const Layout& layout) {
  const auto words = [](size_t offset, size_t count) {
    return static_cast<uint16_t>(((1U << count) - 1) * wordBit(offset));
  };
  named("JS_ARRAY_BUFFER").rawWords = words(constants_.number("JSArrayBuffer.byte_length"), 5);
  const size_t afterBuffer = layout.viewBufferOffset + kWordBytes;
  for (const char* name : {"JS_TYPED_ARRAY", "JS_DETACHED_TYPED_ARRAY"})
    named(name).rawWords = words(afterBuffer, 5);
  for (const char* name : {"JS_DATA_VIEW", "JS_RAB_GSAB_DATA_VIEW"})
    named(name).rawWords = words(afterBuffer, 4);
  named("CONTEXT_CELL").rawWords = words(24, 2);
  named("FOREIGN").rawWords = words(8, 1);
}

void ObjectTypes::addArrays() {
  // The hash tables have no constants. They lie between these two.
  for (ObjectType* type = &named("FIXED_ARRAY"); type < &named("BYTE_ARRAY"); type++)
    *type = sized(kWords, Body::kTagged, Kind::kHashTable);
  named("FIXED_ARRAY").kind = Kind::kFixedArray;
  for (size_t type = constants_.number("FirstContextType");
       type <= constants_.number("LastContextType"); type++)
    types_.at(type) = sized(kWords, Body::kTagged, Kind::kContext);

  for (const char* name : {"WEAK_FIXED_ARRAY", "EMBEDDER_DATA_ARRAY", "CLOSURE_FEEDBACK_CELL_ARRAY",
                           "TRUSTED_FIXED_ARRAY", "TRUSTED_WEAK_FIXED_ARRAY",
                           "PROTECTED_FIXED_ARRAY", "PROTECTED_WEAK_FIXED_ARRAY"})
    named(name) = sized(kWords);
  named("WEAK_FIXED_ARRAY", 1) = sized(kWords);  // TransitionArray
  for (const char* name : {"WEAK_ARRAY_LIST", "ARRAY_LIST"}) named(name) = sized({24, 8});
  for (const char* name :
       {"OBJECT_BOILERPLATE_DESCRIPTION", "SCRIPT_CONTEXT_TABLE", "SLOPPY_ARGUMENTS_ELEMENTS"})
    named(name) = sized({32, 8});
  named("REG_EXP_MATCH_INFO") = sized({40, 8});
  for (const char* name : {"FIXED_DOUBLE_ARRAY", "EXTERNAL_POINTER_ARRAY"})
    named(name) = sized(kWords, Body::kRaw);
  for (const char* name : {"BYTE_ARRAY", "TRUSTED_BYTE_ARRAY"})
    named(name) = sized(kBytes, Body::kRaw);

  named("PROPERTY_ARRAY") = sized(Sizing::kPropertyArray, Body::kTagged, Kind::kPropertyArray);
  named("SWISS_NAME_DICTIONARY") = sized({24 + kDictionaryGroupBytes, 18});
  named("DOUBLE_STRING_CACHE") = sized({16, 16, 8});
  named("SMALL_ORDERED_HASH_MAP") = sized(Sizing::kSmallMap);
  named("SMALL_ORDERED_HASH_SET") = sized(Sizing::kSmallSet);
  named("SMALL_ORDERED_NAME_DICTIONARY") = sized(Sizing::kSmallDictionary);
}

void ObjectTypes::addCode(const Layout& layout) {
  named("SHARED_FUNCTION_INFO").kind = Kind::kSharedFunction;
  named("SCRIPT").kind = Kind::kScript;
  named("DEBUG_INFO").kind = Kind::kDebugInfo;
  named("CODE").kind = Kind::kCode;
  for (const char* name :
       {"UNCOMPILED_DATA_WITH_PREPARSE_DATA", "UNCOMPILED_DATA_WITH_PREPARSE_DATA_AND_JOB",
        "UNCOMPILED_DATA_WITHOUT_PREPARSE_DATA", "UNCOMPILED_DATA_WITHOUT_PREPARSE_DATA_WITH_JOB"})
    named(name).kind = Kind::kUncompiledData;
  named("SCOPE_INFO") = sized(Sizing::kScopeInfo, Body::kMixed, Kind::kScopeInfo);
  named("BYTECODE_ARRAY") = sized(Sizing::kBytecode);
  named("INSTRUCTION_STREAM") = sized(Sizing::kInstructions);
  named("PREPARSE_DATA") = sized(Sizing::kPreparseData);
  named("COVERAGE_INFO") = sized({16, 16, 8}, Body::kRaw);
  named("FEEDBACK_VECTOR") = sized(layout.feedbackVector);
  named("FEEDBACK_VECTOR", -1) = sized(Sizing::kFeedbackMetadata, Body::kRaw);
  named("ALLOCATION_SITE").weakWords = wordBit(offset::kNextAllocationSite);

  named("WASM_NULL") = sized(Sizing::kMapOnly, Body::kRaw);
  named("WASM_ARRAY") = sized(Sizing::kWasmArray);
  named("WASM_STRUCT") = sized(Sizing::kWasmStruct);
  named("WASM_TYPE_INFO") = sized(layout.wasmTypeInfo);
  for (const UnnamedType& table : layout.wasmDispatchTables) {
    if (table.instanceType != 0) types_[table.instanceType] = sized(table.size);
  }
}

void ObjectTypes::addOthers() {
  named("MAP").kind = Kind::kMap;
  for (const char* name : {"DESCRIPTOR_ARRAY", "STRONG_DESCRIPTOR_ARRAY"})
    named(name) = sized(Sizing::kDescriptors, Body::kMixed, Kind::kDescriptors);
  named("PROPERTY_CELL").kind = Kind::kPropertyCell;
  named("ACCESSOR_PAIR").kind = Kind::kAccessorPair;
  named("ACCESSOR_INFO").kind = Kind::kNativeAccessor;
  named("SYMBOL").kind = Kind::kSymbol;
  named("SYMBOL", 1) = sized(Sizing::kBigInt, Body::kRaw);
  named("HEAP_NUMBER") = {Kind::kNumber, Body::kRaw};
  // Fillers and free-list entries. A stale pointer can lead to one.
  for (const int distance : {1, 2}) named("FEEDBACK_VECTOR", distance).kind = Kind::kFreeSpace;
}

}  // namespace heapline::walker

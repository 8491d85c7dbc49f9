#include "walker/graph/type_labels.h"

namespace heapline::walker {
namespace {

// A type of V8's by its constant, or by its distance from one that has a constant.
struct TypeName {
  const char* constant;
  int distance = 0;
};

struct NamedType {
  TypeName type;
  NodeType nodeType;
  const char* name = nullptr;  // Null for "system / " and V8's class.
};

struct NamedField {
  TypeName type;
  size_t offset;
  const char* name;
};

using enum NodeType;

constexpr NamedType kNamedTypes[] = {
    {{"SYMBOL", 1}, kBigInt, "bigint"},
    {{"JS_BOUND_FUNCTION"}, kClosure, "native_bind"},
    {{"JS_ARGUMENTS_OBJECT"}, kObject, "Arguments"},
    {{"JS_ARRAY"}, kObject, "Array"},
    {{"JS_ERROR"}, kObject, "Error"},
    {{"JS_GLOBAL_PROXY"}, kObject, "global"},
    {{"WASM_ARRAY"}, kObject, "WasmArray"},
    {{"WASM_STRUCT"}, kObject, "WasmStruct"},
    {{"FIXED_DOUBLE_ARRAY"}, kArray, ""},
    {{"BYTE_ARRAY"}, kArray, ""},
    {{"ENUM_CACHE"}, kShape},
    {{"PROTOTYPE_INFO"}, kShape},
    {{"WEAK_FIXED_ARRAY", 1}, kShape, "system / TransitionArray"},
    {{"FEEDBACK_VECTOR", -1}, kCode, "system / FeedbackMetadata"},
    {{"PROMISE_RESOLVE_THENABLE_JOB_TASK", 1}, kCode, "system / LoadHandler"},
    {{"PROMISE_RESOLVE_THENABLE_JOB_TASK", 2}, kCode, "system / StoreHandler"},
    {{"ALLOCATION_SITE"}, kCode},
    {{"ARRAY_BOILERPLATE_DESCRIPTION"}, kCode},
    {{"BYTECODE_ARRAY"}, kCode},
    {{"BYTECODE_WRAPPER"}, kCode},
    {{"CLOSURE_FEEDBACK_CELL_ARRAY"}, kCode},
    {{"CODE_WRAPPER"}, kCode},
    {{"FEEDBACK_CELL"}, kCode},
    {{"FEEDBACK_VECTOR"}, kCode},
    {{"INSTRUCTION_STREAM"}, kCode},
    {{"OBJECT_BOILERPLATE_DESCRIPTION"}, kCode},
    {{"PREPARSE_DATA"}, kCode},
    {{"PROTECTED_FIXED_ARRAY"}, kCode},
    {{"REG_EXP_BOILERPLATE_DESCRIPTION"}, kCode},
    {{"TRUSTED_BYTE_ARRAY"}, kCode},
    {{"TRUSTED_FIXED_ARRAY"}, kCode},
    {{"TRUSTED_WEAK_FIXED_ARRAY"}, kCode},
};

constexpr NamedField kNamedFields[] = {
    {{"JS_MAP"}, offset::kTable, "table"},       {{"JS_SET"}, offset::kTable, "table"},
    {{"JS_WEAK_MAP"}, offset::kTable, "table"},  {{"JS_WEAK_SET"}, offset::kTable, "table"},
    {{"JS_PROMISE"}, 24, "reactions_or_result"}, {{"FEEDBACK_CELL"}, 8, "value"},
};

class Labeller {
 public:
  Labeller(const ObjectReader& reader, Names& names)
      : reader_(reader),
        constants_(reader.handover.constants),
        layout_(reader.handover.layout),
        names_(names) {}

  std::vector<TypeLabel> run() {
    for (size_t type = 0; type < ObjectTypes::kCount; type++) labelKind(type);
    for (const NamedType& named : kNamedTypes) {
      TypeLabel& label = labelOf(named.type);
      label.nodeType = named.nodeType;
      if (named.name != nullptr) label.name = names_.intern(named.name);
    }
    for (const NamedField& named : kNamedFields)
      nameFields(labelOf(named.type), named.offset, {named.name});
    for (const char* view :
         {"JS_TYPED_ARRAY", "JS_DETACHED_TYPED_ARRAY", "JS_DATA_VIEW", "JS_RAB_GSAB_DATA_VIEW"})
      nameFields(labelOf({view}), layout_.viewBufferOffset, {"buffer"});
    for (const char* leaf : {"FIXED_DOUBLE_ARRAY", "BYTE_ARRAY", "PROPERTY_ARRAY"})
      labelOf({leaf}).showsMap = false;
    return std::move(labels_);
  }

 private:
  TypeLabel& labelOf(TypeName name) {
    const int type = constants_.type(name.constant);
    return type == Postmortem::kNoType ? ofMissingTypes_ : labels_.at(type + name.distance);
  }

  void nameFields(TypeLabel& label, size_t offset, std::initializer_list<const char*> names) {
    size_t word = offset / kWordBytes;
    for (const char* name : names) label.fields.at(word++) = names_.intern(name);
  }

  void labelKind(size_t type) {
    TypeLabel& label = labels_[type];
    const Kind kind = reader_.kindOfType(type);
    const Offsets& offsets = reader_.offsets;
    const auto show = [&](NodeType nodeType, const char* name = nullptr) {
      label.nodeType = nodeType;
      if (name != nullptr) label.name = names_.intern(name);
    };
    const auto fields = [&](size_t offset, std::initializer_list<const char*> names) {
      nameFields(label, offset, names);
    };
    const auto known = constants_.classesByType().find(static_cast<int>(type));
    if (isJsObject(kind)) {
      show(kObject, "Object");
      fields(offset::kProperties, {"properties", "elements"});
    } else {
      const bool isKnown = known != constants_.classesByType().end() && !isString(kind);
      label.name = names_.intern(isKnown ? "system / " + known->second : "system");
    }
    switch (kind) {
      case Kind::kSequentialString:
      case Kind::kExternalString: show(kString); break;
      case Kind::kThinString: show(kString), fields(16, {"actual"}); break;
      case Kind::kConsString:
        show(kConsString, "(concatenated string)"), fields(16, {"first", "second"});
        break;
      case Kind::kSlicedString:
        show(kSlicedString, "(sliced string)"), fields(16, {"parent"});
        break;
      case Kind::kSymbol:
        show(kSymbol, "symbol"), fields(offset::kSymbolDescription, {"name"});
        break;
      case Kind::kNumber: show(kNumber, "heap number"); break;
      case Kind::kFunction:
        show(kClosure), fields(offsets.shared, {"shared", "context", "feedback_cell"});
        fields(layout_.functionCodeOffset, {"code"});
        fields(offset::kPrototypeOrInitialMap, {"initial_map"});
        break;
      case Kind::kBoundFunction: fields(24, {"bound_function", "bound_this", "bindings"}); break;
      case Kind::kGenerator:
        show(kObject, "Generator");
        fields(offset::kGeneratorFunction, {"function", "context", "receiver"});
        fields(72, {"parameters_and_registers"});
        break;
      case Kind::kRegExp: show(kRegExp); break;
      case Kind::kFixedArray:
      case Kind::kHashTable:
      case Kind::kWeakMapTable: show(kArray, ""); break;
      case Kind::kPropertyCell: fields(offset::kCellValue, {"value", "dependent_code"}); break;
      case Kind::kAccessorPair: fields(offset::kGetter, {"getter", "setter"}); break;
      case Kind::kContext:
        show(kObject, "system / Context");
        fields(offset::kScopeInfo, {"scope_info", "previous", "extension"});
        break;
      case Kind::kNativeContext:
        show(kHidden, "system / NativeContext");
        fields(offset::kScopeInfo,
               {"scope_info", "previous", "global_object", "global_proxy_object", "embedder_data"});
        break;
      case Kind::kMap:
        show(kShape);
        fields(24, {"prototype", "constructor", "descriptors", "dependent_code",
                    "prototype_validity_cell", "transitions"});
        break;
      case Kind::kDescriptors: show(kShape); break;
      case Kind::kSharedFunction:
        show(kCode), fields(8, {"function_data"});
        fields(offsets.nameOrScope,
               {"name_or_scope_info", "raw_outer_scope_info_or_feedback_metadata", "script"});
        break;
      case Kind::kScript: show(kCode), fields(offset::kSource, {"source", "name"}); break;
      case Kind::kUncompiledData:
      case Kind::kScopeInfo:
      case Kind::kCode: show(kCode); break;
      default: break;
    }
    if (isString(kind) || kind == Kind::kNumber || label.nodeType == kArray) label.showsMap = false;
  }

  const ObjectReader& reader_;
  const Postmortem& constants_;
  const Layout& layout_;
  Names& names_;
  std::vector<TypeLabel> labels_ = std::vector<TypeLabel>(ObjectTypes::kCount);
  TypeLabel ofMissingTypes_;
};

}  // namespace

std::vector<TypeLabel> labelTypes(const ObjectReader& reader, Names& names) {
  return Labeller(reader, names).run();
}

}  // namespace heapline::walker

// The names that V8 and Node give to the nodes and edges that the search for waste reads.
#pragma once

#include <array>
#include <string_view>

namespace heapline::waste::names {

// Strings.
constexpr std::string_view kFirstPart = "first";
constexpr std::string_view kSecondPart = "second";
constexpr std::string_view kSliceParent = "parent";
constexpr std::string_view kForwardedTo = "actual";  // Of a string that became a property's name.

// The root under which V8 lists the strings whose text is outside the heap. It keeps none alive.
constexpr std::string_view kExternalStrings = "(External strings)";
// The stack holds an object only for a moment, and in the walker's files a word there can be stale.
// So it does not count as keeping a string alive either.
constexpr std::string_view kStackRoots = "(Stack roots)";

// Containers.
constexpr std::string_view kElements = "elements";
constexpr std::string_view kTable = "table";
constexpr std::array<std::string_view, 2> kWeakCollections{"WeakMap", "WeakSet"};

// Before Node 24 all constants have one name, and an edge to their own spelling.
constexpr std::string_view kAnyConstant = "system / Oddball";
constexpr std::string_view kFalse = "false";
constexpr std::array<std::string_view, 2> kPlaceholders{"undefined", "null"};

// Functions, scopes and scripts.
constexpr std::string_view kSharedPart = "shared";
constexpr std::string_view kScope = "context";
constexpr std::string_view kOuterScope = "previous";
constexpr std::string_view kScopeDescription = "scope_info";
constexpr std::string_view kGeneratorFunction = "function";
constexpr std::array<std::string_view, 2> kScriptEdges{"script", "script_or_debug_info"};
constexpr std::string_view kScriptSource = "source";
constexpr std::string_view kScriptName = "name";
constexpr std::string_view kScriptPrefix = "system / Script / ";
constexpr std::string_view kNodeScriptPrefix = "node:";

// Modules.
constexpr std::string_view kEsModule = "system / SourceTextModule";
constexpr std::string_view kCommonJsModule = "Module";
constexpr std::string_view kModuleFile = "filename";
constexpr std::string_view kModuleExports = "exports";
constexpr std::string_view kModuleChildren = "children";
constexpr std::string_view kModuleIsLoaded = "loaded";
constexpr std::string_view kPrototype = "__proto__";

// The fields in which Node's own objects keep data for the program.
struct Field {
  std::string_view className;
  std::string_view name;
};
inline constexpr std::array kFieldsForTheProgram{Field{kCommonJsModule, kModuleExports},
                                                 Field{"Timeout", "_timerArgs"}};

}  // namespace heapline::waste::names

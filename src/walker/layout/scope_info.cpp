#include "walker/layout/scope_info.h"

namespace heapline::walker {
namespace {

constexpr size_t kVariableCountOffset = 24;
constexpr size_t kFixedBytes = 32;

enum Flag : uint32_t {
  kTypeBits = 0xF,
  kSloppyEvalCanExtend = 1U << 4U,
  kHasClassVariable = 1U << 10U,
  kFunctionVariableBits = 3U << 12U,
  kHasInferredName = 1U << 14U,
  kHasOuterScope = 1U << 22U,
  kHasExtensionSlot = 1U << 26U,
  kHasBlockList = 1U << 28U,
  kIsEmpty = 1U << 29U,
};

// Where the position is optional: for eval, functions, modules, scripts, shadow realms, and
// classes.
bool hasPosition(uint32_t flags) {
  const uint32_t type = flags & kTypeBits;
  return type == 0 ? (flags & kIsEmpty) == 0 : type <= 4 || type == 8;
}

}  // namespace

ScopeInfo::ScopeInfo(Word object, const ScopeLayout& layout)
    : variableCount(static_cast<uint32_t>(integerOf(field(object, kVariableCountOffset)))),
      bytes(kFixedBytes) {
  constexpr uint32_t kFunctionType = 4;
  const auto flags = field<uint32_t>(object, layout.flagsOffset);
  const auto has = [&](uint32_t flag) { return (flags & flag) != 0; };
  const auto take = [&](bool isPresent, size_t words) {
    const size_t start = bytes;
    if (isPresent) bytes += kWordBytes * words;
    return isPresent ? start : 0;
  };
  const bool isModule = (flags & kTypeBits) == layout.moduleType;
  firstVariableWord = has(kHasExtensionSlot) ? 5 : 4;

  positionOffset = take(layout.alwaysHasPosition, 2);
  size_t moduleCountOffset = take(isModule && layout.countsModuleVariablesFirst, 1);
  namesOffset = take(true, variableCount < kMinVariablesInTable ? variableCount : 1);
  take(true, variableCount);  // Each variable's mode.
  take(has(kHasClassVariable), 1);
  functionNameOffset = take(has(kFunctionVariableBits), 2);
  inferredNameOffset = take(has(kHasInferredName), 1);
  if (!layout.alwaysHasPosition) positionOffset = take(hasPosition(flags), 2);
  take(has(kHasOuterScope), 1);
  take(layout.mayHaveBlockList && has(kHasBlockList), 1);
  take(isModule, 1);  // The module's imports and exports.
  if (!layout.countsModuleVariablesFirst) moduleCountOffset = take(isModule, 1);
  if (isModule) take(true, 3 * static_cast<size_t>(integerOf(field(object, moduleCountOffset))));
  take(layout.mayHaveDependentCode && has(kSloppyEvalCanExtend), 1);
  take(layout.hasUnusedParameters && (flags & kTypeBits) == kFunctionType, 1);
}

}  // namespace heapline::walker

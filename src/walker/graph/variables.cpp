#include "walker/graph/variables.h"

#include "walker/layout/scope_info.h"

namespace heapline::walker {

std::vector<StringId> Variables::read(Word scope) {
  if (!heap_.is(scope, Kind::kScopeInfo)) return {};
  const ScopeInfo info(scope, heap_.reader.handover.layout.scope);
  // A function expression that refers to itself has its own name after the variables.
  std::vector<StringId> names(info.firstVariableWord + info.variableCount + 1);
  if (info.functionNameOffset != 0)
    names.back() = names_.ofKey(field(scope, info.functionNameOffset));
  const std::span variables(&names[info.firstVariableWord], info.variableCount);
  if (info.variableCount < ScopeInfo::kMinVariablesInTable) {
    for (size_t at = 0; at < variables.size(); at++)
      variables[at] = names_.ofKey(field(scope, info.namesOffset + kWordBytes * at));
  } else if (const Word table = field(scope, info.namesOffset); heap_.is(table, Kind::kHashTable)) {
    constexpr size_t kFirstEntry = 3;  // Each has a name and its position.
    for (size_t at = kFirstEntry; at + 1 < lengthOf(table); at += 2) {
      const Word position = itemOf(table, at + 1);
      if (isSmallInteger(position) && static_cast<size_t>(integerOf(position)) < variables.size())
        variables[integerOf(position)] = names_.ofKey(itemOf(table, at));
    }
  }
  return names;
}

}  // namespace heapline::walker

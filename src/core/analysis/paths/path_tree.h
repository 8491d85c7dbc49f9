// The most readable path from the root to every object, as one tree. O(edges).
//
// Edges have ranks. An object is reached by the shortest path of the best rank that reaches it at
// all, so a long way through the program's variables beats a short one through V8's internals.
// Weak edges are never used.
#pragma once

#include <functional>
#include <vector>

#include "core/graph/edge_rules.h"

namespace heapline {

enum class PathRank : uint8_t {
  kProgram,  // Variables, properties, elements, and the storage behind them.
  kNative,   // Handles that Node holds, and detours such as `__proto__`.
  // The next four ranks are for what only the stack holds. A frame that runs `job.cache.set(…)` has
  // the scope with that variable, the job, the Map, and the Map's table. They rank in that order,
  // so that the path goes through the names.
  kRunningScope,      // The scopes and functions on the stack.
  kTransient,         // Other objects there, and what PathPreferences demotes.
  kRunningContainer,  // Arrays, Maps and Sets there.
  kRunningStorage,    // Tables and backing stores there.
  kInternal,          // Compiled code, feedback, hidden classes, V8's own tables.
  kUnreached,
};

// For one of the program's objects, by its class. An iterator only leads to what a variable has.
inline PathRank rankOnStackOf(std::string_view name) {
  if (name == "Array" || name == "Map" || name == "Set") return PathRank::kRunningContainer;
  return name.ends_with(" Iterator") ? PathRank::kRunningStorage : PathRank::kTransient;
}

struct PathPreferences {
  // Counts as a root of the program's, and stands first in the paths that go through it.
  Node start = kNone;
  // Edges to be used only if the program has no other way.
  std::function<bool(Node source, Node target)> demotes;
};

struct PathTree {
  PathTree(const HeapGraph& graph, const WeakMapPairs& pairs, const PathPreferences& preferences,
           Progress& progress);

  // From a child of the root to the node. Empty if only weak edges lead to it.
  [[nodiscard]] std::vector<Node> pathTo(Node node) const;

  Column<Node> parent;
  Column<Edge> via;  // From the parent. kNone for the root and for a preferred start.
  Column<PathRank> rank;
  Column<Node> order;  // The nodes reached, each after its parent.
};

}  // namespace heapline

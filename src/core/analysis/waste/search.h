// What all the finders of waste share: the heap, and which parts of it the program can change.
#pragma once

#include <string>
#include <string_view>

#include "core/analysis/paths/places.h"
#include "core/analysis/waste/values.h"

namespace heapline::waste {

struct Search {
  Search(const HeapPaths& heapPaths, std::string_view folder, const Progress& jobProgress);

  // False for what only V8's own structures lead to, or nothing. O(1).
  [[nodiscard]] bool isInUse(Node node) const {
    return paths.tree.rank[node] < PathRank::kRunningStorage;
  }
  // Whether a script is neither Node's nor heapline's.
  [[nodiscard]] bool isProgramsScript(std::string_view script) const;
  // Whether the node is in a field where Node keeps data for the program.
  [[nodiscard]] bool isKeptForTheProgram(Node node) const;
  // Whether the program or one of its packages holds the node. O(length of its path).
  [[nodiscard]] bool isProgramsData(Node node) const;
  // The package that declares the nearest variable on the node's path. Empty if the program does,
  // or if the heap does not tell. O(length of the path).
  [[nodiscard]] std::string packageOfVariable(Node node) const;

  const HeapPaths& paths;
  const HeapGraph& graph;
  const std::string_view ownFolder;
  const Progress& progress;
  const Places places;
  const Layout layout;
  const bool isFileRedacted;
  const uint64_t minRowBytes;
};

}  // namespace heapline::waste

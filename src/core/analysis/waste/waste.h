// Memory that is no leak, but that a change to the program would save. One heap is enough to find
// it. O(nodes + edges).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/paths/paths.h"

namespace heapline {

struct Waste {
  enum class Cause : uint8_t {
    kEqualText,       // Strings that are copies of others.
    kEqualStart,      // Long strings that look like copies, as far as the file shows them.
    kEqualStandIn,    // Strings that redaction has given the same stand-in.
    kSlices,          // Strings that only their slices keep alive.
    kUnusedTail,      // Arrays in which nothing can be seen after the first few entries.
    kPlaceholders,    // Arrays that are mostly null or undefined.
    kIntegerKeys,     // Objects with a slot for every integer below a few high keys.
    kCollectedKeys,   // WeakMaps and WeakSets that have kept their size after losing their keys.
    kReloaded,        // Files that were loaded again, while the earlier copy lives on.
    kSeveralFormats,  // Code that was loaded both as an ES module and as CommonJS.
    kSeveralFolders,  // A package that was loaded from more than one node_modules folder.
  };
  enum class Accuracy : uint8_t {
    kExact,
    kEstimate,
    kAtMost,  // The file lacks something that could make the saving smaller, or nothing.
  };
  struct Holder {
    Node node = kRoot;
    bool isOneOfMany = false;
  };
  struct File {
    std::string path;
    bool isEsModule = false;
    uint32_t timesLoaded = 1;
    std::string loadedBy = {};  // A file outside its package. Empty if the heap does not tell.
  };

  Cause cause;
  Accuracy accuracy;
  uint64_t bytes = 0;
  uint64_t count = 0;    // Of copies, of sliced strings' parents, or of containers.
  Node example = kRoot;  // The one that wastes most.
  Holder holder = {};
  std::vector<Holder> otherHolders = {};  // Those that have to change too.

  // Of containers, in total.
  uint64_t entries = 0;
  uint64_t capacity = 0;

  // The package that is duplicated, or whose variable holds the waste. Empty for the program's own.
  std::string package = {};
  std::vector<File> files = {};  // Of modules: the largest.
};

// Largest first. What Node holds, and what the scripts in `ownFolder` hold, is left out.
std::vector<Waste> findWaste(const HeapPaths& paths, std::string_view ownFolder, size_t limit,
                             Progress& progress);

}  // namespace heapline

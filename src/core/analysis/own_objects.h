// The objects that are in a heap only because heapline was loaded to record it.
#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/heap.h"

namespace heapline {

// `ownFolder` is heapline's on this machine, and may be empty. A heap from another machine has
// heapline wherever it was installed there.
bool isOwnScript(std::string_view file, std::string_view ownFolder);

// By node. An object is heapline's if one of heapline's scripts made it. Where no stack tells, it
// is if every path to it leads through a function, an instance or a module of heapline's, so that
// nothing is hidden which the program keeps alive as well. O(edges + nodes × log(locations)).
std::vector<bool> findOwnObjects(const Heap& heap, std::string_view ownFolder,
                                 const Progress& progress);

}  // namespace heapline

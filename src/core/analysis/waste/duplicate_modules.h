// Finds code that is loaded more than once. The largest copy is taken to stay. The saving is what
// the other copies dominate together: all that could no longer be reached without them.
#pragma once

#include "core/analysis/waste/search.h"
#include "core/analysis/waste/waste.h"

namespace heapline::waste {

std::vector<Waste> findDuplicateModules(const Search& search);

}  // namespace heapline::waste

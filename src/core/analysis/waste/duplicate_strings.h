// Finds strings that have the same text as another. The saving is that of looking each string up in
// a Map and keeping the first of each text, less the size of that Map.
#pragma once

#include "core/analysis/waste/search.h"
#include "core/analysis/waste/waste.h"

namespace heapline::waste {

std::vector<Waste> findDuplicateStrings(const Search& search);

}  // namespace heapline::waste

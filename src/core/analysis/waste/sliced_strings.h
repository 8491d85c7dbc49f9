// Finds long strings that nothing but slices of them keep alive. V8 makes a substring of 13
// characters or more by pointing into the whole. The file does not say how long a slice is, so the
// saving is an upper bound.
#pragma once

#include "core/analysis/waste/search.h"
#include "core/analysis/waste/waste.h"

namespace heapline::waste {

std::vector<Waste> findSlicedStrings(const Search& search);

}  // namespace heapline::waste

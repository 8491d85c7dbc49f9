// The JSON form of a heap's waste. lib/results/waste.js puts it into words.
#pragma once

#include "binding/row_json.h"
#include "core/analysis/waste/waste.h"

namespace heapline {

Json wasteRows(const HeapPaths& paths, const std::vector<Waste>& rows);

}  // namespace heapline

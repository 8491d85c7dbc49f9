// Finds containers that have far more room than entries.
//
// A snapshot gives a store's size but no length, and it has no edge for a small integer, nor for
// any number in an array of numbers. So a slot without an edge proves nothing, and each rule here
// needs some other evidence. Maps, Sets and objects with string keys have no rule: V8 shrinks their
// tables as entries are deleted, so one that looks empty is full of small integers.
#pragma once

#include "core/analysis/waste/search.h"
#include "core/analysis/waste/waste.h"

namespace heapline::waste {

std::vector<Waste> findOversizedStores(const Search& search);

}  // namespace heapline::waste

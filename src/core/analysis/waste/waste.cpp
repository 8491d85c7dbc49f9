#include "core/analysis/waste/waste.h"

#include <algorithm>

#include "core/analysis/waste/duplicate_modules.h"
#include "core/analysis/waste/duplicate_strings.h"
#include "core/analysis/waste/oversized_stores.h"
#include "core/analysis/waste/sliced_strings.h"

namespace heapline {

std::vector<Waste> findWaste(const HeapPaths& paths, std::string_view ownFolder, size_t limit,
                             const Progress& progress) {
  const waste::Search search(paths, ownFolder, progress);
  std::vector<Waste> rows;
  for (const auto find : {waste::findDuplicateStrings, waste::findSlicedStrings,
                          waste::findOversizedStores, waste::findDuplicateModules}) {
    std::ranges::move(find(search), std::back_inserter(rows));
  }
  std::ranges::stable_sort(rows, std::greater(), &Waste::bytes);
  while (rows.size() > limit) rows.pop_back();
  return rows;
}

}  // namespace heapline

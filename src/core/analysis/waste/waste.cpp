#include "core/analysis/waste/waste.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "core/analysis/waste/duplicate_modules.h"
#include "core/analysis/waste/duplicate_strings.h"
#include "core/analysis/waste/oversized_stores.h"
#include "core/analysis/waste/sliced_strings.h"

namespace heapline {

std::vector<Waste> findWaste(const HeapPaths& paths, std::string_view ownFolder, size_t limit,
                             Progress& progress) {
  constexpr const char* kPhase = "finding waste";
  constexpr std::array kFinders{waste::findDuplicateStrings, waste::findSlicedStrings,
                                waste::findOversizedStores, waste::findDuplicateModules};
  progress.report(kPhase, 0);
  const waste::Search search(paths, ownFolder, progress);
  std::vector<Waste> rows;
  for (size_t at = 0; at < kFinders.size(); at++) {
    std::ranges::move(kFinders[at](search), std::back_inserter(rows));
    progress.report(kPhase, static_cast<double>(at + 1) / kFinders.size());
  }
  std::ranges::stable_sort(rows, std::greater(), &Waste::bytes);
  while (rows.size() > limit) rows.pop_back();
  return rows;
}

}  // namespace heapline

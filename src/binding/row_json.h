// The JSON form of the rows that several answers share.
#pragma once

#include <nlohmann/json.hpp>

#include "core/analysis/holders/trials.h"

namespace heapline {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value);
Json frameRow(const Frame& frame);
Json stackRows(const Stack& stack);
Json itemRow(const Heap& heap, Node node);

Json holderRow(const HolderName& holder);
Json pathRows(const Heap& heap, const std::vector<Step>& path);
Json specimenRow(const Heap& heap, const Specimen& specimen);
Json heavyLinkRows(const Heap& heap, const std::vector<HeavyLink>& links);

template <typename Items, typename Convert>
Json mapRows(const Items& items, Convert convert) {
  Json rows = Json::array();
  for (const auto& item : items) rows.push_back(convert(item));
  return rows;
}
Json sharerRows(const Heap& heap, const std::vector<NamedSharer>& sharers);

}  // namespace heapline

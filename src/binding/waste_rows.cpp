#include "binding/waste_rows.h"

#include <array>

namespace heapline {
namespace {

// In the order of the enums.
constexpr std::array kCauses{"equalText",  "equalStart",     "equalStandIn",  "slices",
                             "unusedTail", "placeholders",   "integerKeys",   "collectedKeys",
                             "reloaded",   "severalFormats", "severalFolders"};
constexpr std::array kAccuracies{"exact", "estimate", "atMost"};

Json heldRow(const HeapPaths& paths, const Waste::Holder& holder, Node endOfPath) {
  return {{"holder", holderRow(nameHolder(paths, holder.node, holder.isOneOfMany))},
          {"path", pathRows(paths.heap, foldedPath(paths, endOfPath))}};
}

}  // namespace

Json wasteRows(const HeapPaths& paths, const std::vector<Waste>& rows) {
  const auto otherRow = [&](const Waste::Holder& other) {
    return heldRow(paths, other, other.node);
  };
  const auto fileRow = [](const Waste::File& file) -> Json {
    return {{"file", file.path},
            {"timesLoaded", file.timesLoaded},
            {"format", file.isEsModule ? "module" : "commonjs"},
            {"loadedBy", file.loadedBy}};
  };
  return mapRows(rows, [&](const Waste& row) -> Json {
    return {{"cause", kCauses.at(static_cast<size_t>(row.cause))},
            {"accuracy", kAccuracies.at(static_cast<size_t>(row.accuracy))},
            {"wastedBytes", row.bytes},
            {"count", row.count},
            {"example", itemRow(paths.heap, row.example)},
            {"held", heldRow(paths, row.holder, row.example)},
            {"others", mapRows(row.otherHolders, otherRow)},
            {"entries", row.entries},
            {"capacity", row.capacity},
            {"package", row.package},
            {"files", mapRows(row.files, fileRow)}};
  });
}

}  // namespace heapline

#include "walker/census/census_gauges.h"

#include "walker/graph/heap_text.h"

namespace heapline::walker {
namespace {

constexpr uint32_t kMostOfOneKind = 8;
constexpr size_t kMostNumbers = 64;
// At its fullest, a table has half a bucket for each entry, and a dictionary a third of it empty.
constexpr uint64_t kMapEntryBytes = 28, kSetEntryBytes = 20, kDictionaryEntryBytes = 36;

}  // namespace

CensusGauges::CensusGauges(GraphView& graph, const CensusNames& names)
    : graph_(graph), heap_(graph.heap), names_(names), collections_(heap_) {}

Filling CensusGauges::filling(Word store, uint64_t count, uint64_t bytesPerEntry) const {
  const uint64_t bytes = heap_.reader.extentOf(store).bytes;
  return {store, count, bytes - std::min(bytes, kArrayHeaderBytes + count * bytesPerEntry)};
}

std::optional<Filling> CensusGauges::fillingOfCollection(const Subject& subject) const {
  const auto size = collections_.sizeOf(subject.object);
  if (!size) return std::nullopt;
  if (const Word table = collections_.tableOf(subject.object))
    return filling(table, *size,
                   collections_.isMap(subject.object) ? kMapEntryBytes : kSetEntryBytes);
  const Word store = field(subject.object, offset::kElements);
  if (subject.map.hasSparseElements() || !heap_.live.has(store)) return std::nullopt;
  return filling(store, *size, kWordBytes);
}

std::vector<Filling> CensusGauges::fillingsOf(const Subject& subject) const {
  if (subject.type.kind != Kind::kObject) return {};
  std::vector<Filling> found;
  if (const auto own = fillingOfCollection(subject)) found.push_back(*own);
  for (const size_t at : {offset::kProperties, offset::kElements}) {
    const Word table = field(subject.object, at);
    if (heap_.is(table, Kind::kHashTable) && isSmallInteger(itemOf(table, 0)))
      found.push_back(filling(table, static_cast<uint32_t>(integerOf(itemOf(table, 0))),
                              kDictionaryEntryBytes));
  }
  return found;
}

std::vector<NamedNumber> CensusGauges::numbersOf(Word object) {
  const Subject subject = graph_.subject(object);
  const bool isScope = subject.type.kind == Kind::kContext;
  if (!isScope && subject.type.kind != Kind::kObject) return {};
  std::vector<NamedNumber> found;
  if (const auto own = fillingOfCollection(subject))
    found.push_back(
        {collections_.isArray(object) ? "length" : "size", std::to_string(own->entries)});
  if (seenOfKind_[isScope ? field(object, offset::kScopeInfo) : subject.map.map]++ >=
      kMostOfOneKind)
    return found;
  const auto add = [&](const auto& nameOf, Word value) {
    if (found.size() == kMostNumbers) return;
    if (isSmallInteger(value)) found.push_back({nameOf(), std::to_string(integerOf(value))});
    if (heap_.is(value, Kind::kNumber))
      found.push_back({nameOf(), std::to_string(field<double>(value, offset::kNumberValue))});
  };
  if (isScope) {
    const std::vector<StringId> variables = graph_.variablesOf(object);
    for (size_t word = 0; word < std::min(variables.size(), subject.extent.bytes / kWordBytes);
         word++) {
      if (variables[word] != 0)
        add([&] { return graph_.names.spell(variables[word]); }, field(object, word * kWordBytes));
    }
  } else if (!subject.map.isOfDictionary()) {
    forEachPropertySlot(heap_, subject.map, [&](const PropertySlot& slot) {
      add([&] { return names_.ofKey(textOfKey(heap_, slot.key)); }, valueIn(heap_, object, slot));
    });
  }
  return found;
}

}  // namespace heapline::walker

#include "walker/census/census_gauges.h"

#include "walker/graph/heap_text.h"

namespace heapline::walker {
namespace {

constexpr uint32_t kMostOfOneKind = 8;
constexpr size_t kMostNumbers = 64;
constexpr size_t kArrayLength = 24;
// At its fullest, a table has half a bucket for each entry, and a dictionary a third of it empty.
constexpr uint64_t kMapEntryBytes = 28, kSetEntryBytes = 20, kDictionaryEntryBytes = 36;

}  // namespace

CensusGauges::CensusGauges(GraphView& graph, const CensusNames& names)
    : graph_(graph),
      heap_(graph.heap),
      names_(names),
      arrayType_(heap_.reader.handover.constants.type("JS_ARRAY")),
      mapType_(heap_.reader.handover.constants.type("JS_MAP")),
      setType_(heap_.reader.handover.constants.type("JS_SET")) {}

Filling CensusGauges::filling(Word store, Word entries, uint64_t bytesPerEntry) const {
  const uint64_t bytes = heap_.reader.extentOf(store).bytes;
  const uint64_t count = static_cast<uint32_t>(integerOf(entries));
  return {store, count, bytes - std::min(bytes, kArrayHeaderBytes + count * bytesPerEntry)};
}

// Every kind of table has its number of entries first.
std::optional<Filling> CensusGauges::fillingOfCollection(const Subject& subject) const {
  const int type = subject.map.instanceType();
  if (type == arrayType_) {
    const Word store = field(subject.object, offset::kElements);
    const Word length = field(subject.object, kArrayLength);
    if (subject.map.hasSparseElements() || !heap_.live.has(store) || !isSmallInteger(length))
      return std::nullopt;
    return filling(store, length, kWordBytes);
  }
  if (type != mapType_ && type != setType_) return std::nullopt;
  const Word table = field(subject.object, offset::kTable);
  if (!heap_.is(table, Kind::kHashTable) || !isSmallInteger(itemOf(table, 0))) return std::nullopt;
  return filling(table, itemOf(table, 0), type == mapType_ ? kMapEntryBytes : kSetEntryBytes);
}

std::vector<Filling> CensusGauges::fillingsOf(const Subject& subject) const {
  if (subject.type.kind != Kind::kObject) return {};
  std::vector<Filling> found;
  if (const auto own = fillingOfCollection(subject)) found.push_back(*own);
  for (const size_t at : {offset::kProperties, offset::kElements}) {
    const Word table = field(subject.object, at);
    if (heap_.is(table, Kind::kHashTable) && isSmallInteger(itemOf(table, 0)))
      found.push_back(filling(table, itemOf(table, 0), kDictionaryEntryBytes));
  }
  return found;
}

std::vector<NamedNumber> CensusGauges::numbersOf(Word object) {
  const Subject subject = graph_.subject(object);
  const bool isScope = subject.type.kind == Kind::kContext;
  if (!isScope && subject.type.kind != Kind::kObject) return {};
  std::vector<NamedNumber> found;
  if (const auto own = fillingOfCollection(subject))
    found.push_back({subject.map.instanceType() == arrayType_ ? "length" : "size",
                     std::to_string(own->entries)});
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
    const std::vector<StringId>& variables = graph_.variablesOf(object);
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

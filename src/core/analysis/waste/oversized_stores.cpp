#include "core/analysis/waste/oversized_stores.h"

#include <algorithm>
#include <bit>

#include "core/analysis/waste/policy.h"
#include "core/analysis/waste/tally.h"
#include "core/analysis/waste/v8_names.h"

namespace heapline::waste {
namespace {

bool isPlaceholder(const HeapGraph& graph, Node node) {
  return std::ranges::count(names::kPlaceholders, spellConstant(graph, node)) > 0;
}

// Whether an array that is filled from its start has to grow when it gets to this index.
bool isWherePushGrows(uint64_t index) {
  uint64_t capacity = 0;
  while (capacity < index) capacity = Layout::grownCapacity(capacity + 1);
  return capacity == index;
}

// What the edges show of an object's numbered elements.
struct Elements {
  uint64_t entries = 0;
  uint64_t endOfEntries = 0;
  Node lastEntry = kNone;
  uint64_t placeholders = 0;
  uint64_t firstPlaceholder = UINT64_MAX;
  bool isOfOneKind = true;  // And none is a number, beside which there could be small integers.
  bool hasGrownByAJump = false;  // The capacity is what V8 allots for one of the indexes in use.
};

Elements readElements(const HeapGraph& graph, Node object, uint64_t capacity) {
  Elements found;
  uint64_t kind = 0;
  for (const Edge edge : graph.edges(object)) {
    if (graph.edgeType[edge] != EdgeType::kElement) continue;
    const uint64_t index = graph.edgeName[edge];
    const Node value = graph.edgeTarget[edge];
    if (isPlaceholder(graph, value)) {
      found.placeholders++;
      found.firstPlaceholder = std::min(found.firstPlaceholder, index);
      continue;
    }
    if (found.entries++ == 0) kind = hashKind(graph, value);
    if (index >= found.endOfEntries) {
      found.endOfEntries = index + 1;
      found.lastEntry = value;
    }
    found.isOfOneKind = found.isOfOneKind && graph.nodeType[value] != NodeType::kNumber &&
                        hashKind(graph, value) == kind;
    if (Layout::grownCapacity(index + 1) == capacity && !isWherePushGrows(index))
      found.hasGrownByAJump = true;
  }
  return found;
}

// Elements that are far apart go into a hash table, in which an entry is not in its index's slot.
bool hasEntriesInOrder(const HeapGraph& graph, Node store, const Elements& seen) {
  return seen.entries > 0 &&
         graph.internalTarget(store, std::to_string(seen.endOfEntries - 1)) == seen.lastEntry;
}

// A weak table has a key and a value in alternate slots. A key is never a small integer, so every
// key has an edge, and the fuller of the two sets of slots is that of the keys.
uint64_t countWeakKeys(const HeapGraph& graph, Node table) {
  std::array<uint64_t, 2> byParity{};
  for (const Edge edge : graph.edges(table)) {
    const std::string_view slot = graph.edgeText(edge);
    if (graph.edgeType[edge] == EdgeType::kWeak && !slot.empty())
      byParity[static_cast<uint8_t>(slot.back()) % 2]++;
  }
  return std::ranges::max(byParity);
}

bool isOversized(uint64_t capacity, uint64_t entries) {
  return capacity >= kMinOversizedSlots && capacity > kMaxNormalSlotsPerEntry * entries;
}

class StoreFinder {
 public:
  explicit StoreFinder(const Search& search)
      : search_(search),
        graph_(search.graph),
        layout_(search.layout),
        unusedTails_(search, Waste::Cause::kUnusedTail, Waste::Accuracy::kAtMost),
        placeholders_(search, Waste::Cause::kPlaceholders, Waste::Accuracy::kEstimate),
        integerKeys_(search, Waste::Cause::kIntegerKeys, Waste::Accuracy::kAtMost),
        collectedKeys_(search, Waste::Cause::kCollectedKeys, Waste::Accuracy::kEstimate) {}

  std::vector<Waste> run() {
    for (const Node store : graph_.nodes()) {
      search_.progress.poll(store);
      if (graph_.nodeType[store] != NodeType::kArray || !search_.isInUse(store) ||
          layout_.slotsIn(graph_.nodeBytes[store]) < kMinOversizedSlots)
        continue;
      // Arrays that come from one literal share a store, which a change to one would not free.
      const Node owner = search_.paths.tree.parent[store];
      if (search_.paths.heap.dominators.parent[store] != owner) continue;
      const Link link = search_.paths.linkInto(store);
      if (link.kind != Link::Kind::kInternal) continue;
      if (link.name == names::kElements) checkElements(owner, store);
      if (link.name == names::kTable) checkWeakTable(owner, store);
    }
    std::vector<Waste> rows;
    for (const Tally* tally : {&unusedTails_, &placeholders_, &integerKeys_, &collectedKeys_})
      tally->appendRows(rows);
    return rows;
  }

 private:
  void checkElements(Node object, Node store) {
    const uint64_t capacity = layout_.slotsIn(graph_.nodeBytes[store]);
    const Elements seen = readElements(graph_, object, capacity);
    const auto add = [&](Tally& tally, uint64_t entries, uint64_t neededBytes) {
      const uint64_t bytes = capacity * layout_.slotBytes();
      if (!isOversized(capacity, entries) || neededBytes >= bytes) return;
      tally.add(
          {.node = object, .bytes = bytes - neededBytes, .entries = entries, .capacity = capacity});
    };
    if (seen.placeholders > 0) {
      // Every slot that has no edge is taken to hold a small integer.
      const uint64_t entries = capacity - std::min(seen.placeholders, capacity);
      const bool isList = seen.firstPlaceholder >= entries;
      add(placeholders_, entries,
          isList ? Layout::grownCapacity(entries) * layout_.slotBytes()
                 : layout_.mapBytes(entries));
      return;
    }
    // Redaction renumbers scattered indexes, and the other rules rest on indexes.
    if (search_.isFileRedacted || !isOversized(capacity, seen.entries) ||
        !hasEntriesInOrder(graph_, store, seen))
      return;
    if (seen.hasGrownByAJump && isOversized(seen.endOfEntries, seen.entries)) {
      add(integerKeys_, seen.entries, layout_.mapBytes(seen.entries));
    } else if (seen.entries >= kMinListEntries && seen.endOfEntries == seen.entries &&
               seen.isOfOneKind) {
      add(unusedTails_, seen.entries, seen.entries * layout_.slotBytes());
    }
  }

  void checkWeakTable(Node collection, Node table) {
    constexpr uint64_t kCounterSlots = 3;
    constexpr uint64_t kSlotsPerEntry = 2;
    const uint64_t keys = countWeakKeys(graph_, table);
    // A subclass has another name, but no other table has weak edges.
    if (keys == 0 && std::ranges::count(names::kWeakCollections, graph_.name(collection)) == 0)
      return;
    const uint64_t capacity =
        (layout_.slotsIn(graph_.nodeBytes[table]) - kCounterSlots) / kSlotsPerEntry;
    const uint64_t needed = std::bit_ceil(keys + keys / 2);
    if (!isOversized(capacity, needed)) return;
    collectedKeys_.add({.node = collection,
                        .bytes = (capacity - needed) * kSlotsPerEntry * layout_.slotBytes(),
                        .entries = keys,
                        .capacity = capacity});
  }

  const Search& search_;
  const HeapGraph& graph_;
  const Layout& layout_;
  Tally unusedTails_, placeholders_, integerKeys_, collectedKeys_;
};

}  // namespace

std::vector<Waste> findOversizedStores(const Search& search) { return StoreFinder(search).run(); }

}  // namespace heapline::waste

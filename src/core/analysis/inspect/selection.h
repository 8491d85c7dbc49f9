// Finds what a selector names. lib/results/selector.js turns its text into these steps.
#pragma once

#include "core/analysis/inspect/values.h"
#include "core/analysis/paths/paths.h"

namespace heapline {

struct SelectorStep {
  enum class Kind : uint8_t {
    // One of these comes first.
    kName,  // A variable, or else the objects of that class.
    kClass,
    kId,
    kGlobal,
    kField,
    kKey,  // An element, a Map's value or a property.
    kEntries,
    kLinks,         // Those of a chain. `name` has the fields from one to the next, with dots.
    kLeadsTo,       // The variables or objects of that name which hang from it.
    kWeakMapValue,  // What the WeakMap of that name keeps for it.
    kWhere,         // Those whose value at `path` is spelled as `name`.
  };
  Kind kind;
  std::string name = {};
  std::vector<SelectorStep> path = {};

  // What it selects does not stand for its own entries, even if it is a single container.
  [[nodiscard]] bool selectsEntries() const {
    return kind == Kind::kEntries || kind == Kind::kWhere;
  }
};

struct Selected : Member {
  Node owner = kNone;   // Through which it was selected, if any.
  bool isEntry = true;  // Or else its key is that of an entry further up.
};

struct Selection {
  std::vector<Selected> items = {};  // An object can be there several times.
  uint64_t unlisted = 0;             // Further entries: numbers that the file does not have.
  // If it starts with a name: about what it holds before any filter, and the values of other
  // variables with that name, largest first.
  uint64_t namedBytes = 0;
  std::vector<Node> namesakes = {};
  // The step that found nothing of its name, and the names that it could have had.
  std::optional<size_t> failedStep = std::nullopt;
  std::vector<std::string> names = {};
};

class Selector {
 public:
  Selector(const Heap& ownHeap, Progress& progress)
      : heap(ownHeap),
        values(heap.values()),
        progress_(progress),
        heldBytes_(heap.heldBytes(progress)) {}

  // O(edges).
  [[nodiscard]] Selection select(std::span<const SelectorStep> steps) const;
  // The first value at a path from one value.
  [[nodiscard]] std::optional<Value> follow(Value value, std::span<const SelectorStep> path) const;
  // Of a single object.
  [[nodiscard]] Selection entriesOf(Selection selection) const;
  // A single container stands for its entries.
  [[nodiscard]] Selection openedUp(Selection selection) const;
  // For each item, what it holds without what another of them does. An object's second place has 0.
  [[nodiscard]] std::vector<uint64_t> bytesOfItems(const Selection& selection) const;

  const Heap& heap;
  const Values& values;

 private:
  [[nodiscard]] std::vector<Selection> variablesNamed(std::string_view name) const;
  [[nodiscard]] Selection instancesOf(std::string_view name) const;
  [[nodiscard]] Selection fromName(std::span<const SelectorStep> steps) const;
  [[nodiscard]] Selection through(Selection from, std::span<const SelectorStep> steps,
                                  size_t first) const;
  [[nodiscard]] Selection hangingFrom(const Selection& from, std::string_view name) const;
  void addAfter(const Selected& from, const SelectorStep& step, Selection& to) const;
  void addLinks(Node head, std::string_view link, Selection& to) const;

  Progress& progress_;
  const Column<uint64_t>& heldBytes_;
};

}  // namespace heapline

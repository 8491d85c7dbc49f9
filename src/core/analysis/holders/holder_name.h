// What a holder is called, as data: where its name starts, and the accesses that lead on from
// there. lib/text/holder-text.js spells it as code would: `activityLog.entries`.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "core/analysis/paths/paths.h"

namespace heapline {

struct HolderName {
  enum class Root : uint8_t {
    kVariable,
    kObject,  // An object that no variable names. It goes by its class.
    kGlobal,
    kString,
  };
  struct Segment {
    enum class Kind : uint8_t {
      kProperty,
      kSymbol,
      kIndex,
      kAnyEntry,      // Of an array, a Set or a dictionary.
      kMapValue,      // A value of a Map. Its name is the key, if that is one text.
      kWeakMapValue,  // What the WeakMap of this name keeps for the object named so far.
      kWithheld,      // A key that a census has hidden.
    };
    Kind kind;
    std::string name = {};
    bool isKey = false;  // The name is from the program's data, and not from its code.
    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that <=> is compared with.
    auto operator<=>(const Segment&) const = default;
  };

  Root root = Root::kObject;
  std::string rootName;
  std::vector<Segment> segments;
  std::string container;  // The holder's own class.
  // NOLINTNEXTLINE(modernize-use-nullptr)
  auto operator<=>(const HolderName&) const = default;
};

HolderName::Segment segmentOfProperty(const Link& link);

// With `isOneOfMany`, indexes and keys become kAnyEntry.
HolderName nameHolder(const HeapPaths& paths, Node node, bool isOneOfMany);

}  // namespace heapline

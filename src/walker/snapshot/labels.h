// Hashes for the steps of a path, which do not depend on where anything is in memory.
#pragma once

#include "walker/graph/graph_view.h"

namespace heapline::walker {

class Labels {
 public:
  // With `secret`, nothing of the program's data can be worked out from a label.
  Labels(GraphView& graph, const Pseudonyms* secret) : graph_(graph), secret_(secret) {}

  uint64_t ofName(StringId name);
  [[nodiscard]] uint64_t ofNumber(uint64_t bits) const;
  // A primitive goes by its value, a function by its place, and a scope by its variables' names.
  // Any other object goes by its class and its first field, which is often an id.
  uint64_t ofValue(Word value);

 private:
  [[nodiscard]] uint64_t ofBytes(std::string_view bytes) const;
  [[nodiscard]] uint64_t ofPrimitive(Word value) const;  // 0 for anything else.

  GraphView& graph_;
  const Pseudonyms* secret_;
  WordCache<uint64_t, 12> names_;
  WordCache<uint64_t, 10> scopes_;
};

// Tells apart the entries of one container that have equal labels, by their order.
class Repeats {
 public:
  explicit Repeats(size_t expected)
      : size_(std::bit_ceil(2 * std::clamp<size_t>(expected, 8, kMostLabels))) {}

  uint64_t tellApart(uint64_t label);

 private:
  // It starts anew after this many. A label that only comes back later than that is a repeat.
  static constexpr size_t kMostLabels = 32'768;
  struct Seen {
    uint32_t label = 0;
    uint32_t times = 0;
  };

  size_t size_;
  std::vector<Seen> seen_;  // By open addressing.
  size_t labels_ = 0;
  uint64_t restarts_ = 0;
};

}  // namespace heapline::walker

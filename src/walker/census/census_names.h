// Keeps the program's data out of a census. A census has no string's contents anyway, but a name
// can be data too, such as a session's token that is used as a key.
#pragma once

#include <optional>
#include <string>

#include "core/analysis/privacy/vocabulary.h"
#include "walker/mark/live_heap.h"

namespace heapline::walker {

// Each method gives back what it is given, if that is a word of the code.
class CensusNames {
 public:
  // Reads every script on the heap. Without Node's and V8's own words, nothing is hidden.
  CensusNames(const LiveHeap& heap, const Vocabulary* platformWords);

  [[nodiscard]] std::string ofKey(const std::string& key) const;        // Or kHiddenKey.
  [[nodiscard]] uint32_t ofIndex(uint32_t index) const;                 // Or kHiddenIndex.
  [[nodiscard]] std::string ofVariable(const std::string& name) const;  // Or kHiddenKey.
  // A function or a class can be named after a computed key.
  [[nodiscard]] std::string ofFunction(const std::string& name) const;  // Or nothing.
  [[nodiscard]] std::string ofClass(const std::string& name) const;     // Or kHiddenKey.
  [[nodiscard]] std::string ofScript(const std::string& name) const;    // Or a part of it.

 private:
  [[nodiscard]] bool hasFunction(const std::string& name) const;

  std::optional<Vocabulary> vocabulary_;
  Vocabulary ofMissingFiles_;  // They count for what the code declares, and not for keys.
};

}  // namespace heapline::walker

// Gives out positions in the file's table of strings, and decides what redaction keeps.
//
// The table has five runs, of which only the first and the last are in memory:
//   the fixed names | "0", "1", "2"… | the heap's strings and symbols | WeakMap pairs | other names
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "core/analysis/privacy/vocabulary.h"
#include "walker/graph/pseudonyms.h"
#include "walker/graph/word_cache.h"
#include "walker/mark/live_heap.h"

namespace heapline::walker {

struct Redaction {
  Vocabulary vocabulary;
  Pseudonyms pseudonyms;
};

class Names {
 public:
  // `redaction` may be null.
  Names(const LiveHeap& heap, Redaction* redaction);

  // Of a text that is not the program's.
  StringId intern(std::string_view text);
  // What has been interned so far comes first. All the calls below are for after this one.
  void endFixedNames(size_t arraySlots, size_t pairs);

  [[nodiscard]] StringId ofSlot(size_t slot) const {
    return static_cast<StringId>(firstSlot_ + slot);
  }
  [[nodiscard]] StringId ofPair(uint32_t position) const { return firstPair_ + position; }
  [[nodiscard]] StringId firstText() const { return firstText_; }

  // Each takes a string of the heap's, or any other word for an empty name. A key can be a symbol.
  StringId ofValue(Word string);
  StringId ofKey(Word key);
  StringId ofAccessor(const char* getOrSet, Word key);
  StringId ofFunction(Word string);
  // Equal names get the same StringId, because DevTools groups classes by that.
  StringId ofClass(Word string);
  StringId ofScript(Word string);

  [[nodiscard]] bool isRedacting() const { return redaction_ != nullptr; }
  [[nodiscard]] uint64_t pseudonymOf(std::string_view text) const {
    return redaction_->pseudonyms.of(text);
  }
  void redact(std::vector<Frame>& frames) const;
  [[nodiscard]] std::string redacted(std::string_view text) const;

  [[nodiscard]] const std::deque<std::string>& interned() const { return interned_; }
  [[nodiscard]] size_t fixedCount() const { return firstSlot_; }
  [[nodiscard]] size_t slotCount() const { return firstText_ - firstSlot_; }
  // Of a name that was interned.
  [[nodiscard]] const std::string& text(StringId id) const {
    return interned_[id < firstSlot_ ? id : id - skipped_];
  }
  [[nodiscard]] uint32_t positionOfPair(StringId id) const { return id - firstPair_; }
  [[nodiscard]] bool isPair(StringId id) const {
    return id >= firstPair_ && id < firstSlot_ + skipped_;
  }
  // The name of the two edges of a WeakMap's entry, without the key's and the value's names. By the
  // table's id in it, a reader tells the table's edge from the key's.
  static std::string spellPair(ObjectId table);
  // The text of any name. For a WeakMap's pair it is spellPair(0).
  [[nodiscard]] std::string spell(StringId id) const;

 private:
  template <typename Keeps>
  StringId ofName(Word word, Keeps keeps);

  const LiveHeap& heap_;
  Redaction* redaction_;
  std::deque<std::string> interned_;
  std::unordered_map<std::string_view, StringId> byText_;
  WordCache<StringId, 12> keys_;
  WordCache<StringId, 10> classes_;
  StringId firstSlot_ = 0;
  StringId firstText_ = 0;
  StringId firstPair_ = 0;
  uint32_t skipped_ = 0;  // The length of the three runs between.
};

}  // namespace heapline::walker

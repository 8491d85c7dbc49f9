#include "walker/graph/names.h"

#include <algorithm>
#include <functional>

#include "core/analysis/privacy/redaction.h"
#include "walker/failed_check.h"
#include "walker/graph/heap_text.h"
#include "walker/graph/script_words.h"

namespace heapline::walker {

Names::Names(const LiveHeap& heap, Redaction* redaction) : heap_(heap), redaction_(redaction) {
  intern("");
  if (redaction_ != nullptr) addScriptWords(heap_, redaction_->vocabulary);
}

StringId Names::intern(std::string_view text) {
  if (const auto known = byText_.find(text); known != byText_.end()) return known->second;
  const auto id = static_cast<StringId>(interned_.size() + skipped_);
  byText_.emplace(interned_.emplace_back(text), id);
  return id;
}

void Names::endFixedNames(size_t arraySlots, size_t pairs) {
  const size_t between = arraySlots + heap_.live.textCount() + pairs;
  check(between < kNone / 2, "the heap has more strings than a snapshot can number");
  firstSlot_ = static_cast<StringId>(interned_.size());
  firstText_ = static_cast<StringId>(firstSlot_ + arraySlots);
  firstPair_ = firstText_ + heap_.live.textCount();
  skipped_ = static_cast<uint32_t>(between);
}

std::string Names::redacted(std::string_view text) const {
  return text.empty() ? "" : "redacted_" + std::to_string(pseudonymOf(text));
}

void Names::redact(std::vector<Frame>& frames) const {
  if (!isRedacting()) return;
  for (Frame& frame : frames) redactFrame(frame, redaction_->vocabulary);
}

std::string Names::spellPair(ObjectId table) {
  return "1 / part of key () -> value () pair in WeakMap (table @" + std::to_string(table) + ")";
}

std::string Names::spell(StringId id) const {
  if (id < firstSlot_ || id >= firstSlot_ + skipped_) return text(id);
  if (id < firstText_) return std::to_string(id - firstSlot_);
  if (isPair(id)) return spellPair(0);
  const uint32_t rank = id - firstText_;
  const Slice& slice =
      *std::ranges::upper_bound(heap_.live.slices(), rank, {}, &Slice::firstText)[-1];
  const size_t block = std::ranges::upper_bound(slice.textsBefore, rank - slice.firstText) -
                       slice.textsBefore.begin() - 1;
  uint32_t next = slice.firstText + slice.textsBefore[block];
  Word found = 0;
  slice.forEachIn(block, slice.marks[block], [&](Word object) {
    if (hasTextEntry(heap_.reader.kindOf(object)) && next++ == rank) found = object;
  });
  return textOfKey(heap_, found);
}

StringId Names::ofValue(Word string) {
  if (!heap_.live.has(string)) return 0;
  if (!hasTextEntry(heap_.reader.kindOf(string))) {
    const std::string text = textOf(heap_, string);
    return intern(isRedacting() ? redacted(text) : text);
  }
  const Slice& slice = *heap_.live.sliceOf(string);
  const size_t block = Slice::blockOf(string);
  StringId id = firstText_ + slice.firstText + slice.textsBefore[block];
  slice.forEachIn(block, slice.marks[block] & (Slice::bitOf(string) - 1),
                  [&](Word before) { id += hasTextEntry(heap_.reader.kindOf(before)) ? 1 : 0; });
  return id;
}

// One string can be a name here and a secret there. As a value it is always redacted, so a name
// that is kept gets an entry of its own.
template <typename Keeps>
StringId Names::ofName(Word word, Keeps keeps) {
  if (isRedacting()) {
    const std::string text = textOfKey(heap_, word);
    if (keeps(redaction_->vocabulary, text)) return intern(text);
  }
  return ofValue(word);
}

StringId Names::ofKey(Word key) {
  return keys_.get(key, [&] { return ofName(key, std::mem_fn(&Vocabulary::hasProperty)); });
}

StringId Names::ofFunction(Word string) {
  return ofName(string, std::mem_fn(&Vocabulary::hasFunction));
}

StringId Names::ofScript(Word string) {
  return ofName(string, std::mem_fn(&Vocabulary::keepsScript));
}

StringId Names::ofAccessor(const char* getOrSet, Word key) {
  const std::string text = getOrSet + (" " + textOfKey(heap_, key));
  return intern(!isRedacting() || redaction_->vocabulary.hasProperty(text) ? text : redacted(text));
}

StringId Names::ofClass(Word string) {
  return classes_.get(string, [&] {
    const std::string text = textOf(heap_, string);
    return intern(!isRedacting() || redaction_->vocabulary.hasFunction(text) ? text
                                                                             : redacted(text));
  });
}

}  // namespace heapline::walker

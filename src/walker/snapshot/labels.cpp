#include "walker/snapshot/labels.h"

#include "core/analysis/paths/links.h"

namespace heapline::walker {

uint64_t Labels::ofBytes(std::string_view bytes) const {
  return secret_ == nullptr ? hashText(bytes) : secret_->of(bytes);
}

uint64_t Labels::ofName(StringId name) {
  return names_.get(Word{name} + 1, [&] { return ofBytes(graph_.names.spell(name)); });
}

uint64_t Labels::ofNumber(uint64_t bits) const {
  return ofBytes({reinterpret_cast<const char*>(&bits), sizeof bits});
}

uint64_t Labels::ofPrimitive(Word value) const {
  const LiveHeap& heap = graph_.heap;
  if (isSmallInteger(value)) return ofNumber(value);
  if (heap.is(value, Kind::kNumber)) return ofNumber(field(value, offset::kNumberValue));
  if (!heap.isString(value)) return 0;
  // A concatenation has to give the same before and after V8 has joined its parts.
  const Characters flat = charactersOf(heap, value);
  const std::string_view bytes(pointerTo(flat.data), std::min(flat.length, kMaxTextLength));
  const bool isAscii = flat.length > 0 && !flat.isWide &&
                       std::ranges::none_of(bytes, [](char one) { return (one & 0x80) != 0; });
  return isAscii ? ofBytes(bytes) : ofBytes(textOf(heap, value));
}

uint64_t Labels::ofValue(Word value) {
  const LiveHeap& heap = graph_.heap;
  if (const uint64_t own = ofPrimitive(value); own != 0 || !heap.live.has(value)) return own;
  const Subject subject = graph_.subject(value);
  const Kind kind = subject.type.kind;
  if (kind == Kind::kContext) {
    return scopes_.get(field(value, offset::kScopeInfo), [&] {
      uint64_t label = 0;
      for (const StringId name : graph_.variablesOf(value)) {
        if (name != 0) label = mixHashes(label, ofName(name));
      }
      return label;
    });
  }
  const uint64_t ofClass = ofName(graph_.nameOf(subject).name);
  if (kind == Kind::kFunction || kind == Kind::kGenerator) {
    const SourcePosition at = graph_.positionOf(value);
    return mixHashes(mixHashes(ofClass, at.line), at.column);
  }
  if (!isJsObject(kind)) return ofClass;
  const HeldShape shape = graph_.shapeOf(value);
  for (const auto* list : {&shape->numbers, &shape->properties}) {
    if (!list->empty() && list->front().position == 0)
      return mixHashes(ofClass, ofPrimitive(valueIn(heap, value, list->front().slot)));
  }
  return ofClass;
}

uint64_t Repeats::tellApart(uint64_t label) {
  if (seen_.empty() || 2 * labels_ == size_) {
    restarts_ += seen_.empty() ? 0 : 1;
    seen_.assign(size_, {});
    labels_ = 0;
  }
  const uint64_t mixed = mixHashes(label, 0);
  const auto mark = static_cast<uint32_t>(mixed >> 32U);
  size_t at = mark & (size_ - 1);
  while (seen_[at].times != 0 && seen_[at].label != mark) at = (at + 1) & (size_ - 1);
  seen_[at].label = mark;
  if (seen_[at].times++ > 0) return mixHashes(mixed, restarts_ << 32U | seen_[at].times);
  labels_++;
  return mixed;
}

}  // namespace heapline::walker

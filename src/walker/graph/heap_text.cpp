#include "walker/graph/heap_text.h"

#include "core/base/text.h"

namespace heapline::walker {
namespace {

constexpr uint16_t kNarrowBit = 8;
constexpr uint16_t kUncachedBit = 16;
// A thin string's target, a slice's parent and a concatenation's first part are in the same slot.
constexpr size_t kFirstPart = 16, kSecondPart = 24, kSliceStart = 24;
constexpr size_t kResource = 16, kResourceData = 24;
constexpr int kMaxIndirections = 8;
// A concatenation can be millions deep on the left, and then its start is not worth the walk.
constexpr int kMaxRopeSteps = 4096;

Address externalData(const LiveHeap& heap, Word string) {
  if ((instanceTypeOf(string) & kUncachedBit) == 0) return field(string, kResourceData);
  const Address resource = field(string, kResource);
  const bool isWide = (instanceTypeOf(string) & kNarrowBit) == 0;
  // A stale word can lead to a dead string, whose resource has been freed and has no methods.
  const bool hasMethods = heap.space.canRead(resource) && heap.space.canRead(load(resource));
  return hasMethods ? heap.reader.handover.askForData(resource, isWide) : 0;
}

void append(std::u16string& units, const Characters& characters) {
  for (size_t at = 0; at < characters.length && units.size() < kMaxTextLength; at++)
    units += static_cast<char16_t>(characters[at]);
}

}  // namespace

std::string utf8Of(const std::u16string& units) {
  std::string text;
  for (size_t at = 0; at < units.size(); at++) {
    const bool isPair = isLeadSurrogate(units[at]) && isTrailSurrogate(units[at + 1]);
    appendUtf8(text, isPair ? joinSurrogates(units[at], units[at + 1]) : units[at]);
    if (isPair) at++;
  }
  return text;
}

Characters charactersOf(const LiveHeap& heap, Word string) {
  if (!heap.isString(string)) return {};
  const size_t length = lengthOf(string);
  size_t start = 0;
  for (int step = 0; step < kMaxIndirections && heap.isString(string); step++) {
    if (start + length > lengthOf(string)) break;
    const bool isWide = (instanceTypeOf(string) & kNarrowBit) == 0;
    const size_t width = isWide ? 2 : 1;
    switch (heap.reader.kindOf(string)) {
      case Kind::kSequentialString:
        return {startOf(string) + kArrayHeaderBytes + start * width, length, isWide};
      case Kind::kExternalString: {
        const Address data = externalData(heap, string) + start * width;
        return {data, heap.space.canRead(data, length * width) ? length : 0, isWide};
      }
      case Kind::kSlicedString:
        start += static_cast<uint32_t>(integerOf(field(string, kSliceStart)));
        break;
      default: break;
    }
    string = field(string, kFirstPart);
  }
  return {};
}

std::string textOf(const LiveHeap& heap, Word string) {
  std::u16string units;
  std::vector<Word> pending{string};
  for (int step = 0; step < kMaxRopeSteps && !pending.empty() && units.size() < kMaxTextLength;
       step++) {
    const Word part = pending.back();
    pending.pop_back();
    if (heap.is(part, Kind::kConsString)) {
      pending.push_back(field(part, kSecondPart));
      pending.push_back(field(part, kFirstPart));
    } else {
      append(units, charactersOf(heap, part));
    }
  }
  return utf8Of(units);
}

bool isPrivateSymbol(const LiveHeap& heap, Word symbol) {
  return (field<uint8_t>(symbol, offset::kSymbolFlags) &
          heap.reader.handover.layout.privateSymbolBits) != 0;
}

std::string textOfKey(const LiveHeap& heap, Word key) {
  if (!heap.is(key, Kind::kSymbol)) return textOf(heap, key);
  const Word description = field(key, offset::kSymbolDescription);
  if (!heap.isString(description)) return "<symbol>";
  const std::string text = textOf(heap, description);
  const uint8_t privateName = heap.reader.handover.layout.privateNameBit;
  return (field<uint8_t>(key, offset::kSymbolFlags) & privateName) != 0 ? text
                                                                        : "<symbol " + text + ">";
}

}  // namespace heapline::walker

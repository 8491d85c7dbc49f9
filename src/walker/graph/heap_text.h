// The text of V8's strings and symbols.
#pragma once

#include <string>

#include "walker/mark/live_heap.h"

namespace heapline::walker {

// As in V8's own snapshots.
constexpr size_t kMaxTextLength = 1024;

// Latin-1 or UTF-16 characters, where V8 keeps them.
struct Characters {
  Address data = 0;
  size_t length = 0;
  bool isWide = false;

  uint16_t operator[](size_t at) const {
    return isWide ? load<uint16_t>(data + 2 * at) : load<uint8_t>(data + at);
  }
};

std::string utf8Of(const std::u16string& units);

// None for any other word than a live string, and for a concatenation that is still in parts.
Characters charactersOf(const LiveHeap& heap, Word string);

// The start of any string, in UTF-8.
std::string textOf(const LiveHeap& heap, Word string);

// A string, or a symbol as V8 spells it in a property's name: `#secret`, `<symbol kState>`.
std::string textOfKey(const LiveHeap& heap, Word key);

bool isPrivateSymbol(const LiveHeap& heap, Word symbol);

}  // namespace heapline::walker

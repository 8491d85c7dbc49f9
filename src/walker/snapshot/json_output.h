// Buffers the text of a snapshot on its way to a sink. Most of a walk's time goes into writing
// numbers, so callers fill the buffer themselves: they take a cursor, write, and give it back.
#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <vector>

#include "core/format/byte_stream.h"
#include "walker/graph/heap_text.h"

namespace heapline::walker {

class JsonOutput {
 public:
  explicit JsonOutput(ByteSink& sink) : sink_(sink) {}

  // There is room after it for a row of numbers, or for one text of kMaxTextLength.
  [[nodiscard]] char* cursor() const { return cursor_; }
  void advanceTo(char* end) {
    cursor_ = end;
    if (end >= full_) flush();
  }

  void write(std::string_view text);
  void flush();

 private:
  static constexpr size_t kFlushBytes = size_t{128} << 10U;
  static constexpr size_t kSpareBytes = 6 * kMaxTextLength + 64;

  ByteSink& sink_;
  std::vector<char> buffer_ = std::vector<char>(kFlushBytes + kSpareBytes);
  char* cursor_ = buffer_.data();
  char* full_ = cursor_ + kFlushBytes;
};

// For each number below 10,000: its four digits as text, with zeros in front.
extern const std::array<uint32_t, 10000> kFourDigits;

char* putLongNumber(char* at, uint64_t number);

// Returns the end. It may write up to three bytes beyond that.
[[gnu::always_inline]] inline char* putNumber(char* at, uint64_t number) {
  if (number < 10) {
    *at = static_cast<char>('0' + number);
    return at + 1;
  }
  if (number >= 100'000'000) return putLongNumber(at, number);
  const uint32_t high = static_cast<uint32_t>(number) / 10000;
  const uint32_t leading = kFourDigits[high > 0 ? high : number];
  const int zeroBits = std::countr_zero(leading ^ 0x30303030U) & 24;
  const uint32_t text = leading >> zeroBits;
  std::memcpy(at, &text, 4);
  at += 4 - zeroBits / 8;
  if (high == 0) return at;
  std::memcpy(at, &kFourDigits[number - uint64_t{high} * 10000], 4);
  return at + 4;
}

// Each after a comma.
template <typename... Numbers>
[[gnu::always_inline]] inline char* putNumbers(char* at, Numbers... numbers) {
  ((*at = ',', at = putNumber(at + 1, static_cast<uint64_t>(numbers))), ...);
  return at;
}

// The first kMaxTextLength characters, as a JSON string in ASCII.
char* putText(char* at, const Characters& characters);

}  // namespace heapline::walker

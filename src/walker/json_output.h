// Buffers the text of a snapshot on its way to a sink. Most of a walk's time goes into writing
// numbers, so callers fill the buffer themselves: they take a cursor, write, and give it back.
#pragma once

#include <bit>
#include <string_view>
#include <vector>

#include "core/format/byte_stream.h"
#include "walker/heap_text.h"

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

// Each digit of a number below 100,000,000 in a byte, the first one lowest. All eight are worked
// out at once: the number is split in two, both halves in two, and all four quarters in two.
constexpr uint64_t eightDigits(uint32_t number) {
  const uint64_t halves = number / 10000 | uint64_t{number % 10000} << 32U;
  const uint64_t hundreds = halves * 10486 >> 20U & 0x0000007F0000007F;
  const uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16U;
  const uint64_t tens = quarters * 103 >> 10U & 0x000F000F000F000F;
  return tens | (quarters - 10 * tens) << 8U;
}

char* putLongNumber(char* at, uint64_t number);

// Returns the end. It may write up to seven bytes beyond that.
inline char* putNumber(char* at, uint64_t number) {
  if (number >= 100'000'000) return putLongNumber(at, number);
  const uint64_t digits = eightDigits(static_cast<uint32_t>(number));
  const int zeroBits = std::countr_zero(digits | uint64_t{1} << 56U) & 56;
  const uint64_t text = (digits + 0x3030303030303030) >> zeroBits;
  std::memcpy(at, &text, sizeof text);
  return at + 8 - zeroBits / 8;
}

// Each after a comma.
template <typename... Numbers>
char* putNumbers(char* at, Numbers... numbers) {
  ((*at = ',', at = putNumber(at + 1, static_cast<uint64_t>(numbers))), ...);
  return at;
}

// The first kMaxTextLength characters, as a JSON string in ASCII.
char* putText(char* at, const Characters& characters);

}  // namespace heapline::walker

#include "walker/snapshot/json_output.h"

#include <algorithm>

namespace heapline::walker {
namespace {

constexpr bool isPlain(uint16_t character) {
  return character >= ' ' && character < 0x7F && character != '"' && character != '\\';
}

// Whether all eight Latin-1 characters are plain. A subtraction borrows where a byte is too small.
constexpr bool areAllPlain(uint64_t bytes) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const uint64_t odd = bytes | (bytes + kOnes) | (bytes - ' ' * kOnes) |
                       ((bytes ^ '"' * kOnes) - kOnes) | ((bytes ^ '\\' * kOnes) - kOnes);
  return (odd & 0x80 * kOnes) == 0;
}

char* putCharacter(char* at, uint16_t character) {
  if (isPlain(character)) {
    *at = static_cast<char>(character);
    return at + 1;
  }
  *at++ = '\\';
  if (character == '"' || character == '\\' || character == '\n') {
    *at = character == '\n' ? 'n' : static_cast<char>(character);
    return at + 1;
  }
  *at++ = 'u';
  for (int shift = 12; shift >= 0; shift -= 4) *at++ = "0123456789abcdef"[character >> shift & 15];
  return at;
}

}  // namespace

constexpr std::array<uint32_t, 10000> kFourDigits = [] {
  std::array<uint32_t, 10000> table{};
  for (uint32_t n = 0; n < table.size(); n++)
    table[n] = 0x30303030U + (n / 1000 | n / 100 % 10 << 8U | n / 10 % 10 << 16U | n % 10 << 24U);
  return table;
}();

void JsonOutput::write(std::string_view text) {
  while (!text.empty()) {
    const size_t count = text.copy(cursor_, kSpareBytes);
    text.remove_prefix(count);
    advanceTo(cursor_ + count);
  }
}

void JsonOutput::flush() {
  sink_.write({buffer_.data(), cursor_});
  cursor_ = buffer_.data();
}

char* putLongNumber(char* at, uint64_t number) {
  at = putNumber(at, number / 100'000'000);
  std::memcpy(at, &kFourDigits[number / 10000 % 10000], 4);
  std::memcpy(at + 4, &kFourDigits[number % 10000], 4);
  return at + 8;
}

char* putText(char* at, const Characters& characters) {
  const size_t length = std::min(characters.length, kMaxTextLength);
  *at++ = '"';
  for (size_t next = 0; next < length;) {
    if (!characters.isWide && next + 8 <= length) {
      if (const auto bytes = load<uint64_t>(characters.data + next); areAllPlain(bytes)) {
        std::memcpy(at, &bytes, sizeof bytes);
        at += 8;
        next += 8;
        continue;
      }
    }
    for (const size_t end = std::min(next + 8, length); next < end; next++)
      at = putCharacter(at, characters[next]);
  }
  *at = '"';
  return at + 1;
}

}  // namespace heapline::walker

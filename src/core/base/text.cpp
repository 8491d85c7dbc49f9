#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace heapline {
namespace {

bool isContinuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }

}  // namespace

std::string formatBytes(uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::array kUnits{" KB", " MB", " GB", " TB"};
  size_t unit = 0;
  auto value = static_cast<double>(bytes) / 1024;
  for (; value >= 1024 && unit + 1 < kUnits.size(); unit++) value /= 1024;
  const auto tenths = static_cast<uint64_t>(value * 10);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + kUnits[unit];
}

void appendUtf8(std::string& text, uint32_t codePoint) {
  if (codePoint >= 0xD800 && codePoint <= 0xDFFF) codePoint = 0xFFFD;  // Half a surrogate pair.
  if (codePoint < 0x80) {
    text += static_cast<char>(codePoint);
    return;
  }
  unsigned following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> following) | (codePoint >> (6 * following)));
  while (following-- > 0) {
    text += static_cast<char>(0x80U | ((codePoint >> (6 * following)) & 0x3FU));
  }
}

size_t utf16Length(std::string_view text) {
  size_t length = 0;
  for (const char byte : text) {
    if (!isContinuation(byte)) length += static_cast<uint8_t>(byte) >= 0xF0 ? 2 : 1;
  }
  return length;
}

std::string shorten(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes) return std::string(text);
  while (maxBytes > 0 && isContinuation(text[maxBytes])) maxBytes--;
  return std::string(text.substr(0, maxBytes)) + "…";
}

std::string quote(std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char byte : text) {
    const auto code = static_cast<uint8_t>(byte);
    if (const size_t at = kEscaped.find(byte); at != std::string_view::npos) {
      quoted += {'\\', kLetters[at]};
    } else if (code < 0x20) {
      quoted += {'\\', 'u', '0', '0', kHex[code >> 4U], kHex[code & 0xFU]};
    } else {
      quoted += byte;
    }
  }
  return quoted + '"';
}

std::string spellNumber(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  if (std::abs(number) < 0x1p53 && number == std::trunc(number))
    return std::to_string(static_cast<int64_t>(number));
  return nlohmann::json(number).dump();
}

bool isDigits(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](char c) { return c >= '0' && c <= '9'; });
}

bool hasOnly(std::string_view text, std::string_view extras) {
  return std::all_of(text.begin(), text.end(), [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           extras.find(c) != std::string_view::npos;
  });
}

std::filesystem::path pathFromUtf8(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

}  // namespace heapline

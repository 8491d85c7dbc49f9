// Small conversions for names and messages. All text in the core is UTF-8.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace heapline {

// "512 B", "1.5 KB", "220.3 MB". A KB is 1,024 bytes.
std::string formatBytes(uint64_t bytes);

void appendUtf8(std::string& text, uint32_t codePoint);

constexpr bool isLeadSurrogate(uint32_t unit) { return (unit & 0xFC00U) == 0xD800; }
constexpr bool isTrailSurrogate(uint32_t unit) { return (unit & 0xFC00U) == 0xDC00; }
constexpr uint32_t joinSurrogates(uint32_t lead, uint32_t trail) {
  return 0x10000 + ((lead & 0x3FFU) << 10U) + (trail & 0x3FFU);
}

// The length that JavaScript would report.
size_t utf16Length(std::string_view text);

// At most `maxBytes` of the text, cut between characters, and an ellipsis if any is missing.
std::string shorten(std::string_view text, size_t maxBytes);

// The text as a JSON string, quotes included.
std::string quote(std::string_view text);

// As JavaScript does, but for the exponent of a very large or very small one.
std::string spellNumber(double number);

bool isDigits(std::string_view text);
// Whether the text has nothing but ASCII letters, digits, and the extras.
bool hasOnly(std::string_view text, std::string_view extras);

std::filesystem::path pathFromUtf8(std::string_view text);

}  // namespace heapline

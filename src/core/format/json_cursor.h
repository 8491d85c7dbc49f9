// Reads JSON front to back through a small buffer, so that a file's size is no limit. It never
// recurses. Methods throw CORRUPT for bad syntax, and EndOfInput where the text stops early.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/format/byte_stream.h"

namespace heapline {

// The reader that catches this knows how much was due, and words the error.
struct EndOfInput : std::exception {};

[[noreturn]] void failAsCorrupt(const std::string& what);

class JsonCursor {
 public:
  static constexpr size_t kMaxNesting = 100000;
  static constexpr size_t kMaxValueBytes = size_t{512} << 20U;
  // Receives whole rows of integers. A negative number arrives as its two's complement. It may
  // be called on another thread, but never on two at once.
  using RowSink = std::function<void(std::span<const uint64_t>)>;

  JsonCursor(ByteSource& source, Progress& progress);

  // True if only white space remains.
  bool atEnd();
  // The next character that is not white space.
  char peek();
  bool accept(char wanted);
  void expect(char wanted);
  // Steps to the next entry of an array or object that has just begun (`first`) or had an entry.
  // Returns false after its closing bracket.
  bool nextEntry(bool first, char closing);

  // Valid until the next call.
  std::string_view readString();
  uint64_t readInteger();
  // Reads the entries and the closing bracket of an array that has begun, `rowLength` at a time.
  // Returns how many integers there were.
  uint64_t readIntegers(size_t rowLength, const RowSink& sink);
  // Returns a value's text. With `closing`, returns the rest of an array or object that has begun.
  std::string captureValue(char closing = 0);
  void skipValue();

  [[nodiscard]] uint64_t offset() const {
    return consumed_ + static_cast<uint64_t>(at_ - buffer_.data());
  }
  [[nodiscard]] uint64_t maxBytes() const { return source_.maxBytes(); }

 private:
  bool refill();
  char current();
  char take();
  uint32_t readHex();
  void readEscape();
  void scanValue(std::string open, std::string* text);
  [[noreturn]] void fail(const std::string& expected);

  ByteSource& source_;
  Progress& progress_;
  std::vector<char> buffer_;
  const char* at_;
  const char* end_;
  uint64_t consumed_ = 0;  // Bytes that came before the buffer.
  std::string string_;
};

}  // namespace heapline

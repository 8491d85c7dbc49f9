#include "core/format/json_cursor.h"

#include <algorithm>
#include <cstring>
#include <future>

#include "core/base/column.h"
#include "core/base/text.h"
#include "core/format/integer_block.h"

namespace heapline {
namespace {

constexpr size_t kBufferBytes = size_t{128} << 10U;  // Stays in the processor's own cache.
constexpr size_t kBatchIntegers = size_t{128} << 10U;

bool isSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

void checkLength(const std::string& text) {
  if (text.size() <= JsonCursor::kMaxValueBytes) return;
  throw Error("TOO_LARGE", "The file has a single value of over " +
                               formatBytes(JsonCursor::kMaxValueBytes) +
                               ", which is the limit. Record for a shorter time, or sample less.");
}

}  // namespace

void failAsCorrupt(const std::string& what) {
  throw Error("CORRUPT", "The file is damaged: " + what + ". Copy or capture it again.");
}

JsonCursor::JsonCursor(ByteSource& source, Progress& progress)
    : source_(source), progress_(progress), buffer_(kBufferBytes), at_(buffer_.data()), end_(at_) {}

bool JsonCursor::refill() {
  progress_.report("reading", source_.fractionRead());
  consumed_ = offset();
  at_ = end_ = buffer_.data();
  end_ += source_.read(buffer_);
  return at_ != end_;
}

char JsonCursor::current() {
  if (at_ == end_ && !refill()) throw EndOfInput();
  return *at_;
}

char JsonCursor::take() {
  const char c = current();
  at_++;
  return c;
}

void JsonCursor::fail(const std::string& expected) {
  const char found = current();
  // After a crash, a file system can show the part that was never written as zeroes.
  if (found == 0) throw EndOfInput();
  failAsCorrupt("expected " + expected + " at byte " + std::to_string(offset()) + ", but found " +
                quote({&found, 1}));
}

bool JsonCursor::atEnd() {
  for (; at_ != end_ || refill(); at_++) {
    if (!isSpace(*at_)) return false;
  }
  return true;
}

char JsonCursor::peek() {
  if (atEnd()) throw EndOfInput();
  return *at_;
}

bool JsonCursor::accept(char wanted) {
  if (peek() != wanted) return false;
  at_++;
  return true;
}

void JsonCursor::expect(char wanted) {
  if (!accept(wanted)) fail(quote({&wanted, 1}));
}

bool JsonCursor::nextEntry(bool first, char closing) {
  if (accept(closing)) return false;
  if (!first) expect(',');
  return true;
}

uint32_t JsonCursor::readHex() {
  uint32_t value = 0;
  for (int i = 0; i < 4; i++, at_++) {
    const size_t digit = std::string_view("0123456789abcdefABCDEF").find(current());
    if (digit == std::string_view::npos) fail("a hexadecimal digit");
    value = value * 16 + static_cast<uint32_t>(digit < 16 ? digit : digit - 6);
  }
  return value;
}

void JsonCursor::readEscape() {
  uint32_t lead = 0;  // The first half of a surrogate pair, while the second is due.
  do {
    at_++;
    const size_t known = std::string_view("\"\\/bfnrtu").find(current());
    if (known == std::string_view::npos) fail("an escape sequence");
    const uint32_t unit = take() == 'u' ? readHex() : "\"\\/\b\f\n\r\t"[known];
    if (lead != 0 && isTrailSurrogate(unit)) {
      appendUtf8(string_, joinSurrogates(lead, unit));
      return;
    }
    if (lead != 0) appendUtf8(string_, lead);
    lead = isLeadSurrogate(unit) ? unit : 0;
    if (lead == 0) appendUtf8(string_, unit);
  } while (lead != 0 && current() == '\\');
  if (lead != 0) appendUtf8(string_, lead);
}

std::string_view JsonCursor::readString() {
  expect('"');
  string_.clear();
  for (;;) {
    const char* start = at_;
    at_ = std::find_if(at_, end_, [](char c) { return c == '"' || c == '\\'; });
    if (at_ != end_ && *at_ == '"' && string_.empty()) {
      return {start, static_cast<size_t>(at_++ - start)};
    }
    string_.append(start, at_);
    checkLength(string_);
    if (current() == '\\') {
      readEscape();
    } else if (*at_ == '"') {
      at_++;
      return string_;
    }
  }
}

uint64_t JsonCursor::readInteger() {
  const bool negative = accept('-');
  if (!isDigit(current())) fail("a whole number");
  uint64_t value = 0;
  for (unsigned digits = 0; isDigit(current()); digits++) {
    if (digits == kMaxDigits) fail("a number of at most 18 digits to end");
    value = value * 10 + static_cast<uint64_t>(take() - '0');
  }
  return negative ? 0 - value : value;
}

uint64_t JsonCursor::readIntegers(size_t rowLength, const RowSink& sink) {
  if (accept(']')) return 0;
  // While one batch is filled, another thread takes the one before to the sink.
  Column<uint64_t> batch(kBatchIntegers + rowLength + kMaxIntegersPerBlock);
  Column<uint64_t> earlier(batch.size());
  std::future<void> delivery;
  uint64_t* next = batch.begin();
  uint64_t delivered = 0;
  for (bool more = true; more;) {
    const uint64_t* const full = batch.begin() + kBatchIntegers + rowLength;
    const char* at = at_;  // A local, so that the compiler keeps it in a register.
    while (next < full && static_cast<size_t>(end_ - at) >= kBlockReadsBytes) {
      const size_t used = parseBlock(at, next);
      if (used == 0) break;
      at += used;
    }
    at_ = at;
    if (next < full) {
      *next++ = readInteger();
      more = nextEntry(false, ']');
    }
    if (next >= full || !more) {
      const auto count = static_cast<size_t>(next - batch.begin());
      const std::span<const uint64_t> rows(batch.begin(), count - count % rowLength);
      if (delivery.valid()) delivery.get();
      if (!rows.empty()) more ? void(delivery = std::async(sink, rows)) : sink(rows);
      delivered += rows.size();
      next = std::copy(batch.begin() + rows.size(), next, earlier.begin());
      std::swap(batch, earlier);
    }
  }
  return delivered + static_cast<uint64_t>(next - batch.begin());
}

// Finds the end of a value by its brackets and quotes. `open` lists the closing brackets due.
void JsonCursor::scanValue(std::string open, std::string* text) {
  const auto keep = [&] {
    const char c = take();
    if (text != nullptr) {
      *text += c;
      checkLength(*text);
    }
    return c;
  };
  do {
    const char c = peek();
    if (c == '"') {
      keep();
      for (char inside = keep(); inside != '"'; inside = keep()) {
        if (inside == '\\') keep();
      }
    } else if (c == '[' || c == '{') {
      if (open.size() == kMaxNesting) {
        throw Error("TOO_LARGE", "The file nests deeper than " + std::to_string(kMaxNesting) +
                                     " levels, which is the limit. Check that it is a heap file.");
      }
      open += keep() == '[' ? ']' : '}';
    } else if (!open.empty() && c == open.back()) {
      keep();
      open.pop_back();
    } else if (!open.empty() && (c == ',' || c == ':')) {
      keep();
    } else {
      const auto isLiteral = [](char l) {
        return isDigit(l) || (l >= 'a' && l <= 'z') || l == 'E' || l == '-' || l == '+' || l == '.';
      };
      if (!isLiteral(c)) fail("a value");
      while (isLiteral(current())) keep();
      if (text != nullptr) *text += ' ';  // Keeps "1 2" from becoming 12.
    }
  } while (!open.empty());
}

std::string JsonCursor::captureValue(char closing) {
  std::string text;
  scanValue(closing == 0 ? std::string() : std::string(1, closing), &text);
  return text;
}

void JsonCursor::skipValue() { scanValue({}, nullptr); }

}  // namespace heapline

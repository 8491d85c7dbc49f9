#include "core/format/text_encoding.h"

#include <vector>

#include "core/base/text.h"

namespace heapline {
namespace {

class Utf16Source final : public ByteSource {
 public:
  Utf16Source(std::unique_ptr<ByteSource> source, bool bigEndian)
      : source_(std::move(source)), bigEndian_(bigEndian) {}

  size_t read(std::span<char> buffer) override {
    while (delivered_ == decoded_.size()) {
      if (!decodeMore()) return 0;
    }
    const size_t count = decoded_.copy(buffer.data(), buffer.size(), delivered_);
    delivered_ += count;
    return count;
  }
  // A unit of two bytes can become three.
  [[nodiscard]] uint64_t maxBytes() const override {
    return std::min(source_->maxBytes(), UINT64_MAX / 2) * 2;
  }
  [[nodiscard]] double fractionRead() const override { return source_->fractionRead(); }

 private:
  bool decodeMore() {
    decoded_.clear();
    delivered_ = 0;
    const size_t count = source_->read(raw_);
    for (size_t i = 0; i < count; i++) {
      const uint32_t byte = static_cast<uint8_t>(raw_[i]);
      if (hasHalf_) decode(bigEndian_ ? (half_ << 8U) | byte : (byte << 8U) | half_);
      half_ = byte;
      hasHalf_ = !hasHalf_;
    }
    return count > 0;
  }

  void decode(uint32_t unit) {
    const uint32_t lead = std::exchange(lead_, 0);
    if (lead != 0 && isTrailSurrogate(unit)) {
      appendUtf8(decoded_, joinSurrogates(lead, unit));
      return;
    }
    if (lead != 0) appendUtf8(decoded_, lead);
    if (isLeadSurrogate(unit)) {
      lead_ = unit;
    } else {
      appendUtf8(decoded_, unit);
    }
  }

  std::unique_ptr<ByteSource> source_;
  bool bigEndian_;
  std::vector<char> raw_ = std::vector<char>(size_t{64} << 10U);
  std::string decoded_;
  size_t delivered_ = 0;
  uint32_t half_ = 0;
  bool hasHalf_ = false;
  uint32_t lead_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> asUtf8(std::unique_ptr<ByteSource> source) {
  auto peeked = std::make_unique<PeekedSource>(std::move(source));
  const std::string head(peeked->head());
  if (head.starts_with("\xEF\xBB\xBF")) peeked->skip(3);
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    peeked->skip(2);
    return std::make_unique<Utf16Source>(std::move(peeked), head[0] == '\xFE');
  }
  // JSON starts with an ASCII character, so without a mark the zero byte gives UTF-16 away.
  if (head.size() >= 2 && (head[0] == 0) != (head[1] == 0)) {
    return std::make_unique<Utf16Source>(std::move(peeked), head[0] == 0);
  }
  return peeked;
}

}  // namespace heapline

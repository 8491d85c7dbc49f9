#include "capture/snapshots/gzip.h"

#include <new>
#include <vector>

#include "capture/snapshots/zlib_api.h"
#include "core/format/json_cursor.h"

namespace heapline {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr size_t kBufferBytes = size_t{128} << 10U;
constexpr uint64_t kMaxRatio = 1032;  // Deflate's own limit.

Bytef* asBytes(const char* text) { return reinterpret_cast<Bytef*>(const_cast<char*>(text)); }

class GzipSink final : public ByteSink {
 public:
  explicit GzipSink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {
    // The program may be standing still meanwhile, so speed counts for more than size.
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipSink(const GzipSink&) = delete;
  GzipSink& operator=(const GzipSink&) = delete;
  ~GzipSink() override { deflateEnd(&stream_); }

  void write(std::string_view bytes) override { compress(bytes, Z_NO_FLUSH); }
  void finish() override {
    compress({}, Z_FINISH);
    sink_->finish();
  }

 private:
  void compress(std::string_view bytes, int flush) {
    stream_.next_in = asBytes(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = asBytes(buffer_.data());
      stream_.avail_out = kBufferBytes;
      deflate(&stream_, flush);
      sink_->write({buffer_.data(), kBufferBytes - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<ByteSink> sink_;
  z_stream stream_{};
  std::vector<char> buffer_ = std::vector<char>(kBufferBytes);
};

class GunzipSource final : public ByteSource {
 public:
  explicit GunzipSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  GunzipSource(const GunzipSource&) = delete;
  GunzipSource& operator=(const GunzipSource&) = delete;
  ~GunzipSource() override { inflateEnd(&stream_); }

  // An archive that is cut short just ends early, and the reader says how much arrived.
  size_t read(std::span<char> out) override {
    stream_.next_out = asBytes(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    while (stream_.avail_out > 0) {
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);  // Archives can be joined end to end.
      } else if (status == Z_BUF_ERROR) {
        stream_.next_in = asBytes(buffer_.data());
        stream_.avail_in = static_cast<uInt>(source_->read(buffer_));
        if (stream_.avail_in == 0) break;
      } else if (status != Z_OK) {
        failAsCorrupt(std::string("its gzip data is invalid (") +
                      (stream_.msg != nullptr ? stream_.msg : "no reason given") + ")");
      }
    }
    return out.size() - stream_.avail_out;
  }
  [[nodiscard]] uint64_t maxBytes() const override {
    return std::min(source_->maxBytes(), UINT64_MAX / kMaxRatio) * kMaxRatio;
  }
  [[nodiscard]] double fractionRead() const override { return source_->fractionRead(); }

 private:
  std::unique_ptr<ByteSource> source_;
  z_stream stream_{};
  std::vector<char> buffer_ = std::vector<char>(kBufferBytes);
};

}  // namespace

std::unique_ptr<ByteSink> gzipInto(std::unique_ptr<ByteSink> sink) {
  return std::make_unique<GzipSink>(std::move(sink));
}

std::unique_ptr<ByteSource> gunzipIfNeeded(std::unique_ptr<ByteSource> source) {
  auto peeked = std::make_unique<PeekedSource>(std::move(source));
  if (!peeked->head().starts_with("\x1F\x8B")) return peeked;
  return std::make_unique<GunzipSource>(std::move(peeked));
}

}  // namespace heapline

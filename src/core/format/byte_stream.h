// Where readers get bytes and writers put them. Gzip implements these in src/capture, because zlib
// comes from Node.
#pragma once

#include <cstdint>
#include <cstdio>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/column.h"

namespace heapline {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Returns how many bytes it put into the buffer, which is 0 only at the end.
  virtual size_t read(std::span<char> buffer) = 0;
  // No more than this many bytes will come in all. Readers allocate by it, never by a header alone.
  [[nodiscard]] virtual uint64_t maxBytes() const = 0;
  [[nodiscard]] virtual double fractionRead() const = 0;
};

class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
  // Makes the output whole. A sink that is destroyed before this leaves nothing behind.
  virtual void finish() = 0;

  // A plain file can change what it has been given, before it is finished.
  [[nodiscard]] virtual bool canOverwrite() const { return false; }
  virtual void overwrite(uint64_t /*position*/, std::string_view /*bytes*/) {}
};

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path);
  size_t read(std::span<char> buffer) override;
  [[nodiscard]] uint64_t maxBytes() const override;
  [[nodiscard]] double fractionRead() const override;
  // The same file, even if it has been moved or deleted since. It takes over from earlier readers.
  [[nodiscard]] std::unique_ptr<FileSource> fromStart() const;

 private:
  std::shared_ptr<std::FILE> file_;
  std::optional<uint64_t> size_;  // A pipe has none.
  uint64_t position_ = 0;
};

// A file that never reaches the disk. Reading frees what has been read.
class MemoryPipe final : public ByteSource, public ByteSink {
 public:
  void write(std::string_view bytes) override;
  void finish() override {}
  size_t read(std::span<char> buffer) override;
  [[nodiscard]] uint64_t maxBytes() const override { return written_; }
  [[nodiscard]] double fractionRead() const override;

 private:
  std::deque<Column<char>> blocks_;
  size_t offsetInFirst_ = 0;
  uint64_t written_ = 0;
  uint64_t read_ = 0;
};

// Shows a source's first bytes, so that its encoding can be told, and then delivers all of it.
class PeekedSource final : public ByteSource {
 public:
  explicit PeekedSource(std::unique_ptr<ByteSource> source);
  [[nodiscard]] std::string_view head() const { return head_; }
  void skip(size_t bytes) { delivered_ = bytes; }
  size_t read(std::span<char> buffer) override;
  [[nodiscard]] uint64_t maxBytes() const override { return source_->maxBytes(); }
  [[nodiscard]] double fractionRead() const override { return source_->fractionRead(); }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string head_;
  size_t delivered_ = 0;
};

}  // namespace heapline

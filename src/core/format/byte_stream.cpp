#include "core/format/byte_stream.h"

#include <cerrno>
#include <system_error>

#include "core/base/error.h"
#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kPipeBlockBytes = size_t{4} << 20U;
constexpr size_t kHeadBytes = 4;

[[noreturn]] void failToRead(int error) {
  throw Error("UNREADABLE", "The file cannot be read (" + std::generic_category().message(error) +
                                "). Check the path and its permissions.");
}

double fraction(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

FileSource::FileSource(const std::string& path) {
  const auto native = pathFromUtf8(path);
#ifdef _WIN32
  file_ = FileHandle(_wfopen(native.c_str(), L"rbN"));
#else
  file_ = FileHandle(std::fopen(native.c_str(), "rbe"));
#endif
  if (!file_) {
    throwIfOutOfDescriptors("UNREADABLE");
    failToRead(errno);
  }
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(native, error);
  if (!error) size_ = size;
}

size_t FileSource::read(std::span<char> buffer) {
  const size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get());
  if (std::ferror(file_.get()) != 0) failToRead(errno);
  position_ += count;
  return count;
}

std::unique_ptr<FileSource> FileSource::fromStart() const {
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) failToRead(errno);
  return std::make_unique<FileSource>(*this);
}

uint64_t FileSource::maxBytes() const { return size_.value_or(UINT64_MAX); }

double FileSource::fractionRead() const { return fraction(position_, size_.value_or(0)); }

void MemoryPipe::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (blocks_.empty() || blocks_.back().size() + bytes.size() > kPipeBlockBytes) {
    blocks_.emplace_back().reserve(written_ == 0 ? bytes.size() : kPipeBlockBytes);
  }
  blocks_.back().append(bytes);
  written_ += bytes.size();
}

size_t MemoryPipe::read(std::span<char> buffer) {
  if (blocks_.empty()) return 0;
  const Column<char>& first = blocks_.front();
  const size_t count = std::min(buffer.size(), first.size() - offsetInFirst_);
  std::copy_n(first.begin() + offsetInFirst_, count, buffer.begin());
  offsetInFirst_ += count;
  read_ += count;
  if (offsetInFirst_ == first.size()) {
    blocks_.pop_front();
    offsetInFirst_ = 0;
  }
  return count;
}

double MemoryPipe::fractionRead() const { return fraction(read_, written_); }

PeekedSource::PeekedSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
  char byte = 0;
  while (head_.size() < kHeadBytes && source_->read({&byte, 1}) == 1) head_ += byte;
}

size_t PeekedSource::read(std::span<char> buffer) {
  if (delivered_ >= head_.size()) return source_->read(buffer);
  const size_t count = head_.copy(buffer.data(), buffer.size(), delivered_);
  delivered_ += count;
  return count;
}

}  // namespace heapline

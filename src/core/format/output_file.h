// A file that appears whole or not at all. It is written under a temporary name beside its target,
// readable by its owner alone, since heaps hold secrets.
#pragma once

#include <filesystem>
#include <string>

#include "core/format/byte_stream.h"

namespace heapline {

class OutputFile final : public ByteSink {
 public:
  // Throws UNWRITABLE, so open it before the costly work.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  // Both throw WRITE_FAILED.
  void write(std::string_view bytes) override;
  void finish() override;

  // For a forked child, which has to keep the one and clean up the other.
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  [[nodiscard]] std::string temporaryPath() const { return temporary_.string(); }

 private:
  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void failToWrite(int error) const;

  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty once it has been renamed.
  FileHandle file_;
  uint64_t written_ = 0;
};

}  // namespace heapline

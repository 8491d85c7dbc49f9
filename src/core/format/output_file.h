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
  // Pages that are not yet on the disk count against a container's memory, and cannot be dropped.
  // On Linux, writing waits so that there are at most `maxDirtyBytes` of them. 0 is no limit.
  explicit OutputFile(std::string path, uint64_t maxDirtyBytes = 0);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  // These three throw WRITE_FAILED.
  void write(std::string_view bytes) override;
  void overwrite(uint64_t position, std::string_view bytes) override;
  void finish() override;
  [[nodiscard]] bool canOverwrite() const override { return true; }

  // For a forked child, which must not close the descriptor, and removes the temporary file if it
  // fails.
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  [[nodiscard]] std::string temporaryPath() const { return temporary_.string(); }

 private:
  void limitDirtyPages();
  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void failToWrite(int error) const;

  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty once it has been renamed.
  FileHandle file_;
  uint64_t written_ = 0;
  uint64_t maxDirtyBytes_;
  uint64_t sentToDisk_ = 0;
};

// Removes the temporary files of writers that were killed. A writer holds a lock on its own, which
// the system takes away with the process.
void removeAbandonedFiles(const std::filesystem::path& folder);

}  // namespace heapline

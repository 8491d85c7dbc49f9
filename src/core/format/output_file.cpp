#include "core/format/output_file.h"

#include <cerrno>
#include <system_error>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/unique_name.h"

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace heapline {
namespace {

namespace fs = std::filesystem;

FileHandle createPrivately(const fs::path& path) {
#ifdef _WIN32
  return FileHandle(_wfopen(path.c_str(), L"wbxN"));
#else
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return FileHandle(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"));
#endif
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  // Renaming would replace a link or a device. Write through the first, and refuse the second.
  target_ = fs::weakly_canonical(pathFromUtf8(path_), error);
  if (error) refuse(error.message());
  const fs::file_status status = fs::status(target_, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("it is not a regular file");

  fs::path temporary = target_;
  temporary.replace_filename(".heapline-" + uniqueName() + ".tmp");
  file_ = createPrivately(temporary);
  if (!file_) refuse(std::generic_category().message(errno));
  temporary_ = std::move(temporary);
}

OutputFile::~OutputFile() {
  file_.reset();
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) failToWrite(errno);
  written_ += bytes.size();
}

void OutputFile::finish() {
  if (std::fclose(file_.release()) != 0) failToWrite(errno);
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) failToWrite(error.value());
  temporary_.clear();
}

void OutputFile::refuse(const std::string& cause) const {
  throw Error("UNWRITABLE", "Cannot write " + path_ + " (" + cause +
                                "). Choose a file in a folder that exists and that this user may "
                                "write to.");
}

void OutputFile::failToWrite(int error) const {
  throw Error("WRITE_FAILED", "Writing " + path_ + " failed after " + formatBytes(written_) + " (" +
                                  std::generic_category().message(error) +
                                  "). No partial file remains. Make room, or try again with "
                                  "another path.");
}

}  // namespace heapline

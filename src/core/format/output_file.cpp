#include "core/format/output_file.h"

#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/unique_name.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#endif

namespace heapline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporarySuffix = ".tmp";

constexpr std::string_view kTemporaryPrefix = ".heapline-partial-";
// A writer has no lock for an instant after it has made its file, and again before it renames it.
constexpr auto kLongestUnlocked = std::chrono::seconds(1);

bool isIdle(const fs::directory_entry& entry) {
  const std::string text = entry.path().filename().string();
  std::string_view name = text;
  if (!name.starts_with(kTemporaryPrefix) || !name.ends_with(kTemporarySuffix)) return false;
  name.remove_prefix(kTemporaryPrefix.size());
  std::error_code error;
  return isDigits(name.substr(0, name.size() - kTemporarySuffix.size())) &&
         fs::is_regular_file(entry.symlink_status(error)) &&
         entry.last_write_time(error) < fs::file_time_type::clock::now() - kLongestUnlocked;
}

// Windows refuses to remove a file that is open, so it needs no lock.
bool mayHaveWriter([[maybe_unused]] const fs::path& path) {
#ifdef _WIN32
  return false;
#else
  const FileHandle file(std::fopen(path.c_str(), "rbe"));
  return !file || flock(fileno(file.get()), LOCK_SH | LOCK_NB) != 0;
#endif
}

FileHandle createPrivately(const fs::path& path) {
#ifdef _WIN32
  return FileHandle(_wfopen(path.c_str(), L"wbxN"));
#else
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return nullptr;
  flock(descriptor, LOCK_EX | LOCK_NB);
  return FileHandle(fdopen(descriptor, "wb"));
#endif
}

}  // namespace

OutputFile::OutputFile(std::string path, uint64_t maxDirtyBytes)
    : path_(std::move(path)), maxDirtyBytes_(maxDirtyBytes) {
  std::error_code error;
  // Renaming would replace a link or a device. Write through the first, and refuse the second.
  // The folder stays as it is spelled, since a link under /proc can lead where no path does.
  target_ = fs::absolute(pathFromUtf8(path_), error);
  if (std::error_code ignored; fs::is_symlink(target_, ignored))
    target_ = fs::weakly_canonical(target_, error);
  if (error) refuse(error.message());
  const fs::file_status status = fs::status(target_, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("it is not a regular file");

  fs::path temporary = target_;
  temporary.replace_filename(
      std::string(kTemporaryPrefix).append(uniqueName()).append(kTemporarySuffix));
  file_ = createPrivately(temporary);
  if (!file_) {
    throwIfOutOfDescriptors("UNWRITABLE");
    refuse(std::generic_category().message(errno));
  }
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
  if (maxDirtyBytes_ > 0 && written_ - sentToDisk_ >= maxDirtyBytes_ / 2) limitDirtyPages();
}

// Half of the allowance goes to the disk while the other half is filled.
void OutputFile::limitDirtyPages() {
#ifdef __linux__
  const auto sent = static_cast<off_t>(std::exchange(sentToDisk_, written_));
  if (sent > 0) {
    // The kernel reports a failed write only once. If this call gets the error, closing the file
    // will not, so it has to be handled here.
    const unsigned untilWritten =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    if (sync_file_range(descriptor(), 0, sent, untilWritten) != 0 &&
        (errno == EIO || errno == ENOSPC))
      failToWrite(errno);
    posix_fadvise(descriptor(), 0, sent, POSIX_FADV_DONTNEED);
  }
  sync_file_range(descriptor(), sent, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

void OutputFile::overwrite(uint64_t position, std::string_view bytes) {
  if (std::fseek(file_.get(), static_cast<long>(position), SEEK_SET) != 0 ||
      std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fseek(file_.get(), 0, SEEK_END) != 0)
    failToWrite(errno);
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

void removeAbandonedFiles(const fs::path& folder) {
  std::error_code error;  // Another process can be doing the same.
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (isIdle(*entry) && !mayHaveWriter(entry->path())) fs::remove(entry->path(), error);
  }
}

}  // namespace heapline

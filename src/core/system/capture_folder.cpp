#include "core/system/capture_folder.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <optional>
#include <set>

#include "core/base/text.h"

namespace heapline {
namespace {

namespace fs = std::filesystem;

struct StoredCapture {
  fs::path file;
  int pid = 0;
  uint32_t threadId = 0;
  std::string series;  // Its process, thread and kind.
  uint64_t bytes = 0;
  fs::file_time_type writtenAt = {};
  bool isFirst = false;
};

// Nothing unless its name is that of a triggered capture.
std::optional<StoredCapture> readName(const fs::path& file) {
  const std::string whole = file.filename().string();
  std::string_view name = whole;
  std::string_view taken;
  const auto takeOneOf = [&](std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
      if (!name.starts_with(word)) return false;
      name.remove_prefix((taken = word).size());
      return true;
    });
  };
  if (!takeOneOf({"heapline-"})) return std::nullopt;
  std::vector<std::string> numbers;  // The date, the time, milliseconds, the process, the thread.
  for (const std::string_view separator : {"T", ".", "Z-", "-", "-"}) {
    numbers.emplace_back(name.substr(0, name.find_first_not_of("0123456789")));
    name.remove_prefix(numbers.back().size());
    if (numbers.back().empty() || !takeOneOf({separator})) return std::nullopt;
  }
  if (!takeOneOf({"signal", "request", "oom", "threshold"}) ||
      !takeOneOf({".heapsnapshot", ".heaptimeline", ".heapprofile"}) ||
      !(name.empty() || name == ".gz"))
    return std::nullopt;
  StoredCapture capture{file, 0, 0, numbers[3] + "-" + numbers[4] + std::string(taken)};
  std::from_chars(numbers[3].data(), numbers[3].data() + numbers[3].size(), capture.pid);
  std::from_chars(numbers[4].data(), numbers[4].data() + numbers[4].size(), capture.threadId);
  return capture;
}

// Oldest first.
std::vector<StoredCapture> listCaptures(const fs::path& folder) {
  std::error_code error;  // A sibling can be pruning too.
  std::vector<StoredCapture> captures;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    auto capture = readName(entry.path());
    if (!capture || !fs::is_regular_file(entry.symlink_status(error))) continue;
    capture->bytes = entry.file_size(error);
    if (!error) capture->writtenAt = entry.last_write_time(error);
    if (!error) captures.push_back(*capture);
  }
  std::ranges::sort(captures, {}, &StoredCapture::file);  // The name starts with the time.
  return captures;
}

}  // namespace

std::string CaptureFolder::newFile(int pid, uint32_t threadId, const std::string& trigger,
                                   const std::string& extension) const {
  using namespace std::chrono;
  const auto now = floor<milliseconds>(system_clock::now());
  const year_month_day date(floor<days>(now));
  const hh_mm_ss time(now - floor<days>(now));
  std::array<char, 96> name{};
  static_cast<void>(std::snprintf(
      name.data(), name.size(), "/heapline-%04d%02u%02uT%02d%02d%02d.%03dZ-%d-%u-",
      int{date.year()}, unsigned{date.month()}, unsigned{date.day()},
      static_cast<int>(time.hours().count()), static_cast<int>(time.minutes().count()),
      static_cast<int>(time.seconds().count()), static_cast<int>(time.subseconds().count()), pid,
      threadId));
  return path + name.data() + trigger + extension;
}

std::vector<std::string> CaptureFolder::prune(fs::file_time_type spareSince,
                                              const Owner& owner) const {
  std::vector<StoredCapture> captures = listCaptures(pathFromUtf8(path));
  const auto isOfPredecessor = [&](const StoredCapture& capture) {
    return capture.pid == owner.pid && capture.writtenAt < owner.startedAt;
  };
  uint64_t count = captures.size();
  uint64_t bytes = 0;
  std::set<std::pair<std::string, bool>> seen;
  for (StoredCapture& capture : captures) {
    bytes += capture.bytes;
    capture.isFirst = seen.emplace(capture.series, isOfPredecessor(capture)).second;
  }
  std::ranges::stable_sort(captures, {}, &StoredCapture::isFirst);
  std::vector<std::string> deleted;
  for (const StoredCapture& capture : captures) {
    if (count <= maxFiles && bytes <= maxBytes) break;
    if (capture.writtenAt >= spareSince || (capture.isFirst && !isOfPredecessor(capture) &&
                                            owner.isRunning(capture.pid, capture.threadId)))
      continue;
    count--;
    bytes -= capture.bytes;
    if (std::error_code error; fs::remove(capture.file, error))
      deleted.push_back(path + "/" + capture.file.filename().string());
  }
  return deleted;
}

}  // namespace heapline

#include "core/system/capture_folder.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <vector>

#include "core/base/text.h"

namespace heapline {
namespace {

namespace fs = std::filesystem;

bool isTriggeredCapture(std::string_view name) {
  const auto takeOneOf = [&](std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
      if (!name.starts_with(word)) return false;
      name.remove_prefix(word.size());
      return true;
    });
  };
  if (!takeOneOf({"heapline-"})) return false;
  for (const std::string_view separator : {"T", ".", "Z-", "-", "-"}) {
    const size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    name.remove_prefix(digits);
    if (digits == 0 || !takeOneOf({separator})) return false;
  }
  return takeOneOf({"signal", "request", "oom", "threshold"}) &&
         takeOneOf({".heapsnapshot", ".heaptimeline", ".heapprofile"}) &&
         (name.empty() || name == ".gz");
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

void CaptureFolder::prune(fs::file_time_type spareSince) const {
  std::error_code error;  // A sibling can be pruning too.
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(pathFromUtf8(path), error)) {
    if (fs::is_regular_file(entry.symlink_status(error)) &&
        isTriggeredCapture(entry.path().filename().string()))
      files.push_back(entry.path());
  }
  std::sort(files.rbegin(), files.rend());  // By the time in the name, newest first.
  uint64_t count = 0;
  uint64_t bytes = 0;
  for (const fs::path& file : files) {
    const uint64_t size = fs::file_size(file, error);
    if (error) continue;
    count++;
    bytes += size;
    if ((count > maxFiles || bytes > maxBytes) && fs::last_write_time(file, error) < spareSince)
      fs::remove(file, error);
  }
}

}  // namespace heapline

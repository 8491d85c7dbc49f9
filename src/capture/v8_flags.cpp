#include "capture/v8_flags.h"

#include <v8.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace heapline {
namespace {

struct Registry {
  std::mutex mutex;
  std::string commandLine;
  std::map<std::string, int> requests;

  [[nodiscard]] bool isUsersChoice(const std::string& flag) const {
    const auto has = [&](const std::string& text) {
      return commandLine.find(text) != std::string::npos;
    };
    return has("--no-" + flag) || has("--no" + flag) || has("--single-threaded") ||
           has("--predictable");
  }
};

// Never destroyed: a Worker may still use it while the process exits.
Registry& registry() {
  static auto* const instance = new Registry();
  return *instance;
}

}  // namespace

FlagsOff::FlagsOff(std::vector<std::string> flags) : flags_(std::move(flags)) {
  const std::scoped_lock lock(registry().mutex);
  for (const std::string& flag : flags_) {
    if (registry().requests[flag]++ == 0) v8::V8::SetFlagsFromString(("--no-" + flag).c_str());
  }
}

FlagsOff::~FlagsOff() {
  const std::scoped_lock lock(registry().mutex);
  for (const std::string& flag : flags_) {
    if (--registry().requests[flag] == 0 && !registry().isUsersChoice(flag)) {
      v8::V8::SetFlagsFromString(("--" + flag).c_str());
    }
  }
}

void FlagsOff::setCommandLine(std::string text) {
  std::replace(text.begin(), text.end(), '_', '-');
  const std::scoped_lock lock(registry().mutex);
  // Texts are added, and never replaced: a Worker can have options of its own, which must not hide
  // those of the process.
  if (registry().commandLine.find(text) == std::string::npos) registry().commandLine += " " + text;
}

}  // namespace heapline

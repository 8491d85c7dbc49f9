#include "capture/isolate/v8_flags.h"

#include <v8.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

namespace heapline {
namespace {

// Each of these turns off the collector's `concurrent-` flags.
constexpr std::array kWithoutHelperThreads{"--single-threaded-gc", "--single-threaded",
                                           "--predictable"};

struct Registry {
  std::mutex mutex;
  std::set<std::string> usersFlags;
  std::set<std::string> turnedOn;
  std::map<std::string, int> requests;

  [[nodiscard]] bool isUsersChoice(const std::string& flag) const {
    const auto has = [&](const std::string& word) { return usersFlags.contains(word); };
    return has("--no-" + flag) || has("--no" + flag) ||
           (flag.starts_with("concurrent-") && std::ranges::any_of(kWithoutHelperThreads, has));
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

// The program may have set it at run time. V8 has no call that reads a flag, but the tag of its
// code cache changes with them.
FlagOn::FlagOn(std::string flag) : flag_(std::move(flag)) {
  const std::scoped_lock lock(registry().mutex);
  if (registry().requests[flag_]++ > 0) return;
  const uint32_t tag = v8::ScriptCompiler::CachedDataVersionTag();
  v8::V8::SetFlagsFromString(("--" + flag_).c_str());
  if (v8::ScriptCompiler::CachedDataVersionTag() != tag) registry().turnedOn.insert(flag_);
}

FlagOn::~FlagOn() {
  const std::scoped_lock lock(registry().mutex);
  if (--registry().requests[flag_] == 0 && registry().turnedOn.erase(flag_) > 0)
    v8::V8::SetFlagsFromString(("--no-" + flag_).c_str());
}

void FlagsOff::setCommandLine(std::string text) {
  std::replace(text.begin(), text.end(), '_', '-');
  const std::scoped_lock lock(registry().mutex);
  // Flags are added, and never replaced: a Worker can have options of its own, which must not hide
  // those of the process.
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word.starts_with("--") && word.find('=') == std::string::npos)
      registry().usersFlags.insert(word);
  }
}

}  // namespace heapline

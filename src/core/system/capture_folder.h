// The folder that triggered captures go to: their names, and the cap on how many are kept.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace heapline {

struct CaptureFolder {
  std::string path;
  uint64_t maxFiles = 0;
  uint64_t maxBytes = 0;

  // heapline-20261225T110858.123Z-4711-0-signal.heapsnapshot. The last word, the trigger, sets
  // these apart from the files that the program asked for, which are never pruned.
  [[nodiscard]] std::string newFile(int pid, uint32_t threadId, const std::string& trigger,
                                    const std::string& extension) const;

  // Deletes the oldest triggered captures until the caps hold. Files written since `spareSince`
  // stay, because they belong to the capture at hand, in this process or a sibling.
  void prune(std::filesystem::file_time_type spareSince) const;
};

}  // namespace heapline

// The folder that triggered captures go to: their names, and the cap on how many are kept.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace heapline {

struct CaptureFolder {
  std::string path;
  uint64_t maxFiles = 0;
  uint64_t maxBytes = 0;

  // heapline-20261225T110858.123Z-4711-0-signal.heapsnapshot. The last word, the trigger, sets
  // these apart from the files that the program asked for, which are never pruned.
  [[nodiscard]] std::string newFile(int pid, uint32_t threadId, const std::string& trigger,
                                    const std::string& extension) const;

  // The process that prunes.
  struct Owner {
    int pid;
    // Its id may have been another process's before, as in a container that was restarted.
    std::filesystem::file_time_type startedAt;
    std::function<bool(int pid, uint32_t threadId)> isRunning;
  };

  // Deletes the oldest triggered captures until the caps hold, and returns their paths.
  //
  // Each thread's first capture of a kind is the baseline that later ones are compared with. It
  // goes only when nothing else is left to delete, and never while that thread runs. Files written
  // since `spareSince` stay, because they belong to the capture at hand, here or in a sibling.
  [[nodiscard]] std::vector<std::string> prune(std::filesystem::file_time_type spareSince,
                                               const Owner& owner) const;
};

}  // namespace heapline

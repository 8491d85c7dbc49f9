// What one thread under `heapline run` leaves for the command: a file with a line of JSON for each
// event, and a file for each census. They are files, and no socket, because the process may be dead
// by the time that they are read. lib/run/journal.js describes the lines.
//
// It also decides when the next reading and the next census are due. Any thread may call it.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>
#include <string>

#include "capture/memory.h"

namespace heapline {

class Journal {
 public:
  // `stem` is the path of all its files, without their endings.
  explicit Journal(std::string stem) : stem_(std::move(stem)) {}

  // Gives the event its time. Returns false once the command has removed the folder.
  bool add(const char* kind, nlohmann::json event);
  std::string newCensusFile();

  [[nodiscard]] double msUntilReading() const;
  // `workBytes` is any figure that moves when the thread allocates.
  [[nodiscard]] bool isCensusDue(uint64_t workBytes) const;
  // Whether a census at the program's end would tell much more than those so far.
  [[nodiscard]] bool needsLastCensus(uint64_t usedBytes) const;
  void noteFork(uint64_t workBytes);
  // Call when a census has ended, well or not.
  void noteCost(double pauseMs, double tookMs);

 private:
  [[nodiscard]] double ageMs() const { return nowMs() - startedMs_; }
  [[nodiscard]] bool isIdleUntil(uint64_t workBytes) const;

  const std::string stem_;
  const double startedMs_ = nowMs();
  mutable std::mutex mutex_;
  uint32_t files_ = 0;
  uint32_t forks_ = 0;
  double forkedAtMs_ = 0;
  uint64_t workBytesAtFork_ = 0;
  bool wasIdleAtFork_ = false;
  double affordableAtMs_ = 0;
  double spentMs_ = 0;
};

}  // namespace heapline

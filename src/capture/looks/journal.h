// What one thread under `heapline run` leaves for the command: a file with a line of JSON for each
// event, and a file for each census. They are files, and no socket, because the process may be dead
// by the time that they are read. lib/observe/journal.js describes the lines.
//
// It also decides when the next reading and the next census are due. Any thread may call it.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>
#include <string>

#include "capture/looks/observed_thread.h"
#include "capture/recorders/memory.h"

namespace heapline {

class Journal {
 public:
  // `stem` is the path of all its files, without their endings. `isAmongFirst` is true for the
  // first few threads that a command starts, which may spend kGraceMs more on censuses. The others
  // get no such allowance, since a command can start hundreds that each live for a moment.
  // `isPooled` is true for a Worker, and for a child that has a channel to its parent.
  Journal(std::string stem, bool isAmongFirst, bool isPooled, size_t mostFiles);

  // Gives the event its time. Returns false once the command has removed the folder.
  bool add(const char* kind, nlohmann::json event);
  std::string newCensusFile();
  // Beyond `mostFiles`, it deletes the census that tells least. That is never the peak's.
  void noteWritten(const std::string& file, size_t peakLook);
  void notePeak(size_t peakLook);

  [[nodiscard]] double ageMs() const { return nowMs() - startedMs_; }
  [[nodiscard]] double msUntilReading() const;
  [[nodiscard]] bool isCensusDue(const ThreadReading& now) const;
  // Whether a census at the program's end would tell much more than those so far.
  [[nodiscard]] bool needsLastCensus(const ThreadReading& now) const;
  void noteFork(const ThreadReading& now, bool isForPeak);
  // Call when a census has ended, well or not.
  void noteCost(double pauseMs, double tookMs, bool hasForked);

 private:
  [[nodiscard]] bool isIdleUntil(const ThreadReading& now) const;

  const std::string stem_;
  const bool isAmongFirst_;
  const bool isPooled_;
  const size_t mostFiles_;
  const double startedMs_ = nowMs();
  mutable std::mutex mutex_;
  struct Written {
    std::string file;
    double atMs;
    size_t peakLook;
  };
  std::vector<Written> written_;
  size_t peakLook_ = SIZE_MAX;
  uint32_t files_ = 0;
  uint32_t forks_ = 0;
  double forkedAtMs_ = 0;
  uint64_t workBytesAtFork_ = 0;
  uint64_t mostBytesAtFork_ = 0;
  bool wasIdleAtFork_ = false;
  bool wasForPeak_ = false;
  double spentMs_;
};

}  // namespace heapline

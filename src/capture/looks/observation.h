// One `heapline diagnose`, as the process sees it. No JavaScript takes part. It lasts for as long
// as the command's connection does, so nothing stays behind if that is killed.
//
// Each answer is a line of JSON, with `code` and `message` if it has failed. A census follows its
// line.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "capture/looks/live_census.h"
#include "capture/triggers/on_demand.h"

namespace heapline {

class Observation {
 public:
  // Called on the capture queue's thread, or at once if the request names no such thread.
  using Answer = std::function<void(std::string)>;

  explicit Observation(bool strings) : strings_(strings) {}
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  ~Observation();

  // A Worker can join at any time. A thread that is armed again is not taken twice.
  void add(const SharedThread& thread);
  void readMemory(const Answer& answer) const;
  // The first call starts to sample native memory. Each has the threads begin a collection.
  void readNativeProfile(const Answer& answer) const;
  void takeCensus(uint32_t threadId, const Answer& answer) const;
  // It ends the search for a peak. The best census follows the line, unless that `isPending`.
  void readPeak(uint32_t threadId, const Answer& answer) const;

 private:
  [[nodiscard]] LiveCensusOrder orderOf(const ArmedThread& thread) const;

  std::vector<SharedThread> threads_;
  bool strings_;  // See SnapshotOptions.
};

std::string failureText(const std::string& code, const std::string& message);

}  // namespace heapline

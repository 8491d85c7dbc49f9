// One `heapline diagnose`, as the process sees it. No JavaScript takes part. It lasts for as long
// as the command's connection does, so nothing stays behind if that is killed.
//
// Each answer is a line of JSON, with `code` and `message` if it has failed. A census follows its
// line.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "capture/on_demand.h"

namespace heapline {

class Observation {
 public:
  // Called on the capture queue's thread, or at once if the request names no such thread.
  using Answer = std::function<void(std::string)>;

  Observation(std::vector<SharedThread> threads, bool hidesKeys);
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  ~Observation();

  void readMemory(const Answer& answer) const;
  // The first call starts to sample native memory. Each has the threads begin a collection.
  void readNativeProfile(const Answer& answer) const;
  void takeCensus(uint32_t threadId, const Answer& answer) const;

 private:
  std::vector<SharedThread> threads_;
  bool hidesKeys_;
};

std::string failureText(const std::string& code, const std::string& message);

}  // namespace heapline

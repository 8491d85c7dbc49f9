// Watches a thread's memory for as long as it exists, and takes a census whenever PeakCourse says.
// A thread of its own does the asking, so a loop that never yields is seen too. Call its methods
// only on the isolate's thread.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>

#include "capture/isolate/mailbox.h"
#include "capture/looks/live_census.h"

namespace heapline {

class PeakWatch {
 public:
  struct Settings {
    // Takes a census for the look at that position, or throws. Each call has a thread of its own.
    // Of the timelines that it returns, the best is kept. It is null where there is no walker.
    std::function<LiveCensus(size_t look, const AdaptCensus&)> takeCensus;
    // On any thread, when there is news of a look.
    std::function<void(const nlohmann::json& row, bool isBest)> onLook = nullptr;
    double gapMs = 10;
    // The rise after the last look can only be estimated, so more steps give a closer figure.
    int64_t stepsToDouble = 1;
    // For a test: it measures from the level at the start, by collections that stop the program.
    bool isExact = false;
  };

  PeakWatch(v8::Isolate* isolate, std::shared_ptr<Mailbox> mailbox, Settings settings);
  PeakWatch(const PeakWatch&) = delete;
  PeakWatch& operator=(const PeakWatch&) = delete;
  ~PeakWatch();

  // A reading at a moment that the caller knows to matter.
  void readNow();
  // Takes no further look. Those under way go on.
  void finish();

  struct Outcome {
    nlohmann::json looks;
    LiveCensus first, best;  // Their timelines may be null.
    bool isPending;
  };
  [[nodiscard]] Outcome outcome() const;

 private:
  class Watching;
  std::shared_ptr<Watching> watching_;  // Other threads share it, and can outlive this.
};

}  // namespace heapline

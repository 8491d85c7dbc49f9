// When to look at a thread's memory, to find its peak. V8's counters include garbage, so they can
// only say when a look might find more than any before. Each look that does raises the mark by a
// step, and each that does not doubles the next step, so their number grows with the logarithm of
// the peak. It has no clock and no lock.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace heapline {

struct MemoryReading {
  double atMs = 0;
  int64_t levelBytes = 0;  // The heap and Buffers, with garbage, but without `youngBytes`.
  int64_t youngBytes = 0;  // Small objects that have not been through a collection yet.
  int64_t rssBytes = 0;
  int64_t otherBytes = 0;    // The part of that which V8 does not know of.
  uint64_t collections = 0;  // So far, of both kinds.
};

// lib/observe/peak.js works out the peak from these.
struct PeakLook {
  MemoryReading reading;
  int64_t gainedBytes = 0;                          // The sum of all the level's rises so far.
  std::optional<int64_t> liveBytes = std::nullopt;  // Once it is known.
  int64_t nativeBytes = 0;
  // The highest reading before the next look, and the gain until then.
  MemoryReading top = reading;
  int64_t topGainedBytes = gainedBytes;
};

class PeakCourse {
 public:
  PeakCourse(const MemoryReading& start, int64_t minStepBytes, int64_t stepsToDouble);

  enum class Due : uint8_t {
    kNothing,
    kNow,
    kIfCheap,  // It would turn an estimate into a measurement.
  };
  Due read(const MemoryReading& now);
  // Notes a look at the latest reading, and returns its position in `looks`.
  size_t begin();
  // Call at the moment that the look sees.
  void move(size_t look, const MemoryReading& now);
  void end(size_t look, int64_t liveBytes, int64_t nativeBytes);
  void noteMajorCollection();

  [[nodiscard]] int64_t markBytes() const;
  // The look that has found most.
  [[nodiscard]] size_t best() const { return best_; }

  std::vector<PeakLook> looks;  // The first stands for the start.

 private:
  [[nodiscard]] int64_t stepFrom(int64_t bytes) const;
  void followRise(const MemoryReading& now);
  [[nodiscard]] bool hasStalledFor(double ms) const;

  const int64_t minStepBytes_;
  const int64_t stepsToDouble_;
  MemoryReading latest_;
  int64_t gainedBytes_ = 0;
  size_t best_ = 0;
  int64_t assumedBytes_;      // What the latest look will find, until it has.
  int64_t garbageBytes_ = 0;  // As a look has found it, since the last major collection.
  size_t looksBeforeCollection_ = 0;
  int64_t markLevelBytes_;  // These two are the highest that any look has had.
  int64_t markOtherBytes_;
  int64_t patience_ = 1;
  MemoryReading atRise_;      // When memory last rose.
  MemoryReading atActivity_;  // The same with young objects.
  double calmMs_ = 0;
  double idleMs_ = 0;
  bool isRiseOpen_ = true;
};

}  // namespace heapline

#include "core/analysis/growth/peak_course.h"

#include <algorithm>
#include <utility>

namespace heapline {
namespace {

// A look costs the program a fault on every page that it then writes to, and a core for a while. So
// steps in a rise are large. Where memory has stopped rising, a part of that step will do:
// the longer it stands still, the smaller.
constexpr int64_t kShortStallOneIn = 6, kLongStallOneIn = 32, kRiseOneIn = 100;
constexpr double kShortStallMs = 10, kLongStallMs = 100;
// A thread that did not answer for longer was collecting or forking, and not standing still.
constexpr double kLongestGapMs = 50;
constexpr int64_t kMostPatience = 1024;

int64_t totalOf(const MemoryReading& reading) { return reading.levelBytes + reading.youngBytes; }

}  // namespace

PeakCourse::PeakCourse(const MemoryReading& start, int64_t minStepBytes, int64_t stepsToDouble)
    : looks{{start, 0, 0}},
      minStepBytes_(minStepBytes),
      stepsToDouble_(stepsToDouble),
      latest_(start),
      assumedBytes_(start.levelBytes),
      markLevelBytes_(start.levelBytes),
      markOtherBytes_(start.otherBytes),
      atRise_(start),
      atActivity_(start) {}

int64_t PeakCourse::stepFrom(int64_t bytes) const {
  return std::max(minStepBytes_, bytes / stepsToDouble_);
}

int64_t PeakCourse::markBytes() const {
  return std::max(assumedBytes_, looks[best_].liveBytes.value_or(0));
}

void PeakCourse::followRise(const MemoryReading& now) {
  const int64_t least = stepFrom(markBytes()) / kRiseOneIn;
  const double gapMs = std::min(now.atMs - latest_.atMs, kLongestGapMs);
  gainedBytes_ += std::max<int64_t>(0, now.levelBytes - latest_.levelBytes);
  const bool hasRisen = now.levelBytes - atRise_.levelBytes >= least ||
                        now.otherBytes - std::max(atRise_.otherBytes, markOtherBytes_) >= least;
  calmMs_ = hasRisen ? 0 : calmMs_ + gapMs;
  if (hasRisen || now.levelBytes < atRise_.levelBytes) atRise_ = now;
  const bool isActive = hasRisen || totalOf(now) - totalOf(atActivity_) >= least;
  idleMs_ = isActive ? 0 : idleMs_ + gapMs;
  if (isActive || totalOf(now) < totalOf(atActivity_)) atActivity_ = now;
  latest_ = now;
  PeakLook& last = looks.back();
  if (now.levelBytes > last.top.levelBytes) {
    last.top = now;
    last.topGainedBytes = gainedBytes_;
  }
}

// Young objects may yet turn out to be a rise, until a collection has shown otherwise.
bool PeakCourse::hasStalledFor(double ms) const {
  return calmMs_ >= ms && (idleMs_ >= ms || latest_.collections > atRise_.collections);
}

PeakCourse::Due PeakCourse::read(const MemoryReading& now) {
  followRise(now);
  const int64_t step = patience_ * stepFrom(markBytes());
  const int64_t overBytes = now.levelBytes - garbageBytes_ - markBytes();
  const int64_t overOtherBytes = now.otherBytes - markOtherBytes_;
  if (overBytes >= step || overOtherBytes >= stepFrom(markOtherBytes_ + markBytes()) ||
      now.levelBytes - markLevelBytes_ >= stepFrom(markLevelBytes_))
    return Due::kNow;
  // More looks at the same level would cut short the one that was nearest to the top.
  const PeakLook& last = looks.back();
  const bool isBeingSeen =
      !last.liveBytes && totalOf(now) - totalOf(last.reading) < step / kShortStallOneIn;
  if (looks.size() == 1 || isBeingSeen) return Due::kNothing;
  const int64_t mostBytes = std::max(overBytes, patience_ == 1 ? overOtherBytes : 0);
  // Young objects count once, at the end of a rise. Later they are only churn.
  const int64_t finalBytes = std::max(mostBytes, overBytes + (isRiseOpen_ ? now.youngBytes : 0));
  const bool isLong = hasStalledFor(kLongStallMs);
  if ((hasStalledFor(kShortStallMs) && mostBytes >= step / kShortStallOneIn) ||
      (isLong && finalBytes >= step / kLongStallOneIn))
    return Due::kIfCheap;
  if (isLong) isRiseOpen_ = false;
  return Due::kNothing;
}

size_t PeakCourse::begin() {
  isRiseOpen_ = !hasStalledFor(kLongStallMs);
  looks.push_back({latest_, gainedBytes_});
  assumedBytes_ = std::max(markBytes(), latest_.levelBytes - garbageBytes_);
  markOtherBytes_ = std::max(markOtherBytes_, latest_.otherBytes);
  markLevelBytes_ = std::max(markLevelBytes_, latest_.levelBytes);
  return looks.size() - 1;
}

void PeakCourse::move(size_t look, const MemoryReading& now) {
  followRise(now);
  looks[look] = {now, gainedBytes_};
}

void PeakCourse::end(size_t look, int64_t liveBytes, int64_t nativeBytes) {
  const PeakLook& before = looks[best_];
  const int64_t gain = liveBytes + nativeBytes - before.liveBytes.value_or(0) - before.nativeBytes;
  looks[look].liveBytes = liveBytes;
  looks[look].nativeBytes = nativeBytes;
  if (gain > 0) best_ = look;
  if (look + 1 < looks.size()) return;
  assumedBytes_ = 0;
  const bool isFruitful = gain >= stepFrom(liveBytes) / kRiseOneIn;
  patience_ = isFruitful ? 1 : std::min(2 * patience_, kMostPatience);
  if (look >= looksBeforeCollection_)
    garbageBytes_ = std::max<int64_t>(0, looks[look].reading.levelBytes - liveBytes);
}

void PeakCourse::noteMajorCollection() {
  garbageBytes_ = 0;
  looksBeforeCollection_ = looks.size();
}

}  // namespace heapline

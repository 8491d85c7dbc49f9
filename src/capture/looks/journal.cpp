#include "capture/looks/journal.h"

#include <algorithm>
#include <fstream>

#include "capture/looks/reading_rows.h"
#include "core/base/text.h"

namespace heapline {
namespace {

// Nobody knows how long a program will run. With gaps that grow with its age, its second half has
// about as many readings and censuses whenever it ends.
constexpr double kReadingGapShare = 0.05;
constexpr double kCensusGapShare = 0.15;
// A census is taken whatever it costs once the program is three times as old as at the last one,
// because a verdict needs one from the middle of the program's life.
constexpr double kMostAgeRatio = 3;
// The same goes for a pool's worker that uses this much more memory than at any census so far.
// Pools kill their workers, which leaves no census at the exit.
constexpr double kMostGrowthRatio = 1.5;
constexpr uint64_t kLeastGrowthBytes = uint64_t{16} << 20U;
constexpr double kMinReadingGapMs = 25;
constexpr double kMinCensusGapMs = 100;
// A census is charged as a multiple of its pause, since after the fork the program also takes a
// fault on each page that it writes to. A part of the child's time is added, since the child takes
// a core that the program may want.
constexpr double kCostOfPause = 4;
constexpr double kCostOfChild = 0.3;
constexpr double kLeastCostMs = 50;
// The share of its time that a thread may lose to censuses, and the time that a command's first
// threads may lose besides. Without the latter, a short program would end before its first census.
constexpr double kAffordableShare = 0.06;
constexpr double kGraceMs = 200;
// A bare Node process has half of this, with its garbage.
constexpr uint64_t kNegligibleBytes = uint64_t{10} << 20U;
// A thread gets its first census at this size and its second at twice this, whatever they cost.
constexpr uint64_t kNotableBytes = uint64_t{64} << 20U;
constexpr uint64_t kIdleBytes = uint64_t{256} << 10U;
constexpr uint32_t kEnoughCensuses = 6;

uint64_t usedBytesOf(const ThreadReading& now) { return now.heapBytes + now.externalBytes; }
uint64_t workBytesOf(const ThreadReading& now) { return now.allocatedBytes + now.externalBytes; }

}  // namespace

Journal::Journal(std::string stem, bool isAmongFirst, bool isPooled, size_t mostFiles)
    : stem_(std::move(stem)),
      isAmongFirst_(isAmongFirst),
      isPooled_(isPooled),
      mostFiles_(mostFiles),
      spentMs_(isAmongFirst ? -kGraceMs : kLeastCostMs) {}

bool Journal::add(const char* kind, nlohmann::json event) {
  event["kind"] = kind;
  event["atMs"] = ageMs();
  const std::scoped_lock lock(mutex_);
  // It is opened each time, since a program may close descriptors that it does not know.
  std::ofstream file(pathFromUtf8(stem_ + ".journal"), std::ios::app);
  return static_cast<bool>(file << lineOf(event) << std::flush);
}

std::string Journal::newCensusFile() {
  const std::scoped_lock lock(mutex_);
  return stem_ + "." + std::to_string(++files_) + ".heaptimeline";
}

void Journal::noteWritten(const std::string& file, size_t peakLook) {
  constexpr size_t kLatestKept = 3;
  const std::scoped_lock lock(mutex_);
  written_.push_back({file, ageMs(), peakLook});
  if (written_.size() <= mostFiles_) return;
  const auto gapAround = [&](size_t at) {
    return written_[at].peakLook == peakLook_ ? ageMs()
                                              : written_[at + 1].atMs - written_[at - 1].atMs;
  };
  size_t least = 1;
  for (size_t at = 2; at + kLatestKept < written_.size(); at++) {
    if (gapAround(at) < gapAround(least)) least = at;
  }
  std::error_code ignored;
  std::filesystem::remove(pathFromUtf8(written_[least].file), ignored);
  written_.erase(written_.begin() + static_cast<ptrdiff_t>(least));
}

void Journal::notePeak(size_t peakLook) {
  const std::scoped_lock lock(mutex_);
  peakLook_ = peakLook;
}

double Journal::msUntilReading() const {
  return std::max(kMinReadingGapMs, kReadingGapShare * ageMs());
}

bool Journal::isIdleUntil(const ThreadReading& now) const {
  const auto [least, most] = std::minmax({workBytesOf(now), workBytesAtFork_});
  return most - least < kIdleBytes;
}

bool Journal::isCensusDue(const ThreadReading& now) const {
  const std::scoped_lock lock(mutex_);
  // A thread that allocates nothing, such as a launcher that waits for its child, gets one census
  // in that state. More would say the same.
  if (wasIdleAtFork_ && isIdleUntil(now)) return false;
  const bool isNotable = forks_ < 2 && usedBytesOf(now) >= kNotableBytes << forks_;
  const bool isOverdue = forks_ > 0 && ageMs() > kMostAgeRatio * forkedAtMs_;
  const bool hasGrown = isPooled_ && forks_ > 0 &&
                        usedBytesOf(now) >= mostBytesAtFork_ + kLeastGrowthBytes &&
                        static_cast<double>(usedBytesOf(now)) >=
                            kMostGrowthRatio * static_cast<double>(mostBytesAtFork_);
  return ageMs() >= forkedAtMs_ + std::max(kMinCensusGapMs, kCensusGapShare * forkedAtMs_) &&
         (isNotable || isOverdue || hasGrown || spentMs_ <= kAffordableShare * ageMs());
}

bool Journal::needsLastCensus(const ThreadReading& now) const {
  const std::scoped_lock lock(mutex_);
  if (forks_ == 0) return usedBytesOf(now) >= (isAmongFirst_ ? kNegligibleBytes : kNotableBytes);
  return wasForPeak_ || forks_ < kEnoughCensuses || ageMs() > (1 + kCensusGapShare) * forkedAtMs_;
}

void Journal::noteFork(const ThreadReading& now, bool isForPeak) {
  const std::scoped_lock lock(mutex_);
  wasForPeak_ = isForPeak;
  wasIdleAtFork_ = isIdleUntil(now);
  workBytesAtFork_ = workBytesOf(now);
  mostBytesAtFork_ = std::max(mostBytesAtFork_, usedBytesOf(now));
  forks_++;
  forkedAtMs_ = ageMs();
}

void Journal::noteCost(double pauseMs, double tookMs, bool hasForked) {
  const std::scoped_lock lock(mutex_);
  spentMs_ += (hasForked ? kCostOfPause : 1) * pauseMs + kCostOfChild * tookMs;
}

}  // namespace heapline

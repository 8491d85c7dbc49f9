#include "capture/journal.h"

#include <algorithm>
#include <fstream>

#include "capture/reading_rows.h"
#include "core/base/text.h"

namespace heapline {
namespace {

// Nobody knows how long a program will run. With gaps that grow with its age, its second half has
// about as many readings and censuses whenever it ends.
constexpr double kReadingGapShare = 0.05;
constexpr double kCensusGapShare = 0.15;
constexpr double kMinReadingGapMs = 25;
constexpr double kMinCensusGapMs = 100;
// A fork costs the program its pause, and about as much again in pages that are copied. Its child
// takes a core, which the program may or may not want.
constexpr double kCostOfPause = 2;
constexpr double kCostOfChild = 0.25;
// The share of its time that the program may lose, and what it may lose besides, without which a
// short one would end unseen.
constexpr double kAffordableShare = 0.06;
constexpr double kGraceMs = 150;
// A bare Node process has half of this, with its garbage.
constexpr uint64_t kNegligibleBytes = uint64_t{10} << 20U;
constexpr uint64_t kIdleBytes = uint64_t{256} << 10U;
constexpr uint32_t kEnoughCensuses = 6;

}  // namespace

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

double Journal::msUntilReading() const {
  return std::max(kMinReadingGapMs, kReadingGapShare * ageMs());
}

bool Journal::isIdleUntil(uint64_t workBytes) const {
  return std::max(workBytes, workBytesAtFork_) - std::min(workBytes, workBytesAtFork_) < kIdleBytes;
}

bool Journal::isCensusDue(uint64_t workBytes) const {
  const std::scoped_lock lock(mutex_);
  // One census shows that a thread has come to rest, as a launcher does. More would say the same.
  if (wasIdleAtFork_ && isIdleUntil(workBytes)) return false;
  const double gapMs = std::max(kMinCensusGapMs, kCensusGapShare * forkedAtMs_);
  return ageMs() >= std::max(forkedAtMs_ + gapMs, affordableAtMs_);
}

bool Journal::needsLastCensus(uint64_t usedBytes) const {
  const std::scoped_lock lock(mutex_);
  if (forks_ == 0) return usedBytes >= kNegligibleBytes;
  return forks_ < kEnoughCensuses || ageMs() > (1 + kCensusGapShare) * forkedAtMs_;
}

void Journal::noteFork(uint64_t workBytes) {
  const std::scoped_lock lock(mutex_);
  wasIdleAtFork_ = isIdleUntil(workBytes);
  workBytesAtFork_ = workBytes;
  forks_++;
  forkedAtMs_ = ageMs();
}

void Journal::noteCost(double pauseMs, double tookMs) {
  const std::scoped_lock lock(mutex_);
  spentMs_ += kCostOfPause * pauseMs + kCostOfChild * tookMs;
  affordableAtMs_ = (spentMs_ - kGraceMs) / kAffordableShare;
}

}  // namespace heapline

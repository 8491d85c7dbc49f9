#include "capture/looks/peak_watch.h"

#include <atomic>
#include <thread>

#include "capture/fork/capture_queue.h"
#include "capture/isolate/v8_compat.h"
#include "capture/isolate/v8_flags.h"
#include "core/analysis/growth/peak_course.h"
#include "core/system/process_memory.h"
#include "core/system/shared_memory.h"

namespace heapline {
namespace {

// A smaller peak kills no process. In a test it matters all the same.
constexpr int64_t kMinPeakStepBytes = int64_t{24} << 20U, kMinExactStepBytes = int64_t{1} << 20U;
// Young objects are collected once they could raise the figure by this much.
constexpr int64_t kLeastYoungBytes = 4096, kYoungOneIn = 100;
constexpr int64_t kLeastToldBytes = int64_t{512} << 10U;
constexpr double kLongestHoldMs = 2000, kPeakAnswerMs = 200;
// A reading takes longer in a large heap, and so does a rise that matters.
constexpr double kBytesPerGapMs = 10e6, kLongestPeakGapMs = 50;
constexpr size_t kMostAtOnce = 3;

// Looks that are not needed stop once all looks have taken this much of another core's time.
constexpr double kPeakGraceMs = 1500, kPeakTimeShare = 0.1;

struct Superseded {};

int64_t newSpaceBytes(v8::Isolate* isolate) {
  v8::HeapSpaceStatistics space;
  for (size_t at = 0; isolate->GetHeapSpaceStatistics(&space, at); at++) {
    if (std::string_view(space.space_name()) == "new_space")
      return static_cast<int64_t>(space.space_used_size());
  }
  return 0;
}

nlohmann::json rowOfReading(const MemoryReading& reading, int64_t gainedBytes) {
  return {{"atMs", reading.atMs},
          {"levelBytes", reading.levelBytes},
          {"youngBytes", reading.youngBytes},
          {"rssBytes", reading.rssBytes},
          {"gainedBytes", gainedBytes}};
}

}  // namespace

class PeakWatch::Watching : public std::enable_shared_from_this<Watching> {
 public:
  Watching(v8::Isolate* isolate, std::shared_ptr<Mailbox> mailbox, Settings settings)
      : isolate_(isolate),
        mailbox_(std::move(mailbox)),
        settings_(std::move(settings)),
        course_(begin(), settings_.isExact ? kMinExactStepBytes : kMinPeakStepBytes,
                settings_.stepsToDouble) {}

  void listen(bool isOn) {
    isOn ? isolate_->AddGCEpilogueCallback(onCollection, this, compat::kCollections)
         : isolate_->RemoveGCEpilogueCallback(onCollection, this);
  }

  // On its own thread.
  void poll() {
    while (!isOver) {
      std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(gapMs_.load()));
      try {
        mailbox_->call([&] { read(); }, kPeakAnswerMs);
      } catch (const std::exception&) {
        return;  // The thread has ended, or no other can be started.
      }
    }
  }

  void read() {
    if (isOver || std::exchange(isReading_, true)) return;
    if (settings_.isExact) collectYoung();
    const MemoryReading now = readLevel();
    std::unique_lock lock(mutex_);
    const PeakCourse::Due due = course_.read(now);
    if (!settings_.isExact)
      gapMs_ = std::clamp(static_cast<double>(course_.markBytes()) / kBytesPerGapMs,
                          settings_.gapMs, kLongestPeakGapMs);
    const bool canAfford =
        settings_.isExact || spentMs_ <= kPeakGraceMs + kPeakTimeShare * now.atMs;
    const bool looks =
        due == PeakCourse::Due::kNow || (due == PeakCourse::Due::kIfCheap && canAfford);
    // The top of a rise is told once it has stopped moving.
    const MemoryReading& top = course_.looks.back().top;
    if (looks || (top.atMs < now.atMs && top.levelBytes > toldTopBytes_ + kLeastToldBytes)) {
      toldTopBytes_ = top.levelBytes;
      tell(course_.looks.size() - 1);
    }
    const size_t look = looks ? course_.begin() : 0;
    lock.unlock();
    if (looks) settings_.isExact ? lookExactly(look) : static_cast<void>(startCensus(look));
    isReading_ = false;
  }

  // No collection comes first: what the last moment has made outside the young generation counts.
  void finish() {
    if (isOver.exchange(true)) return;
    const MemoryReading now = readLevel();
    std::unique_lock lock(mutex_);
    static_cast<void>(course_.read(now));
    tell(course_.looks.size() - 1);
    const bool hasFoundNothing = settings_.isExact && course_.best() == 0;
    lock.unlock();
    if (hasFoundNothing) cancelFrom(0);
  }

  // What the holders had at the start is no part of an exact peak.
  void lookAtStart() {
    if (settings_.isExact) waitForFork(0);
  }

  Outcome outcome() {
    const std::scoped_lock lock(mutex_);
    nlohmann::json rows = nlohmann::json::array();
    for (size_t look = 0; look < course_.looks.size(); look++) rows.push_back(rowOf(look));
    return {std::move(rows), first_, best_, !running_.empty()};
  }

  std::atomic<bool> isOver = false;
  std::optional<FlagsOff> sweepsAtOnce;  // Or else dead Buffers would count for a while.

 private:
  struct Running {
    size_t look = 0;
    std::atomic<bool> isSuperseded = false;
    std::atomic<bool> hasForked = false;
  };

  MemoryReading begin() {
    if (settings_.isExact) {
      sweepsAtOnce.emplace(std::vector<std::string>{"concurrent-array-buffer-sweeping"});
      collectGently(isolate_);
      baseMallocBytes_ = nativeBytesOf(readProcessMemory(MallocReading::kAtOnce).mallocUsedBytes,
                                       readMemory(isolate_));
    }
    survivorBytes_ = newSpaceBytes(isolate_);
    if (settings_.isExact) base_ = readLevel();
    return readLevel();
  }

  static int64_t nativeBytesOf(std::optional<uint64_t> mallocBytes, const Memory& memory) {
    return std::max<int64_t>(0,
                             static_cast<int64_t>(mallocBytes.value_or(0) - memory.externalBytes));
  }

  [[nodiscard]] MemoryReading readLevel() const {
    v8::HeapStatistics heap;
    isolate_->GetHeapStatistics(&heap);
    const int64_t young = std::max<int64_t>(0, newSpaceBytes(isolate_) - survivorBytes_);
    const auto used = static_cast<int64_t>(heap.used_heap_size() + heap.external_memory());
    const auto known = static_cast<int64_t>(heap.total_physical_size() + heap.external_memory());
    const auto rss = static_cast<int64_t>(readRssBytes());
    return {nowMs() - startedMs_,
            used - young - base_.levelBytes,
            young,
            rss,
            rss - known - base_.otherBytes,
            collections_};
  }

  static void onCollection(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags, void* self) {
    auto& watching = *static_cast<Watching*>(self);
    watching.survivorBytes_ = newSpaceBytes(isolate);
    watching.collections_++;
    if (type != v8::kGCTypeMarkSweepCompact) return;
    const std::scoped_lock lock(watching.mutex_);
    watching.course_.noteMajorCollection();
  }

  void collectYoung() {
    const MemoryReading now = readLevel();
    const int64_t least = std::max(kLeastYoungBytes, topBytes_ / kYoungOneIn);
    if (now.levelBytes + now.youngBytes < topBytes_ + least) return;
    collectYoungGeneration(isolate_);
    topBytes_ = std::max(topBytes_, readLevel().levelBytes);
  }

  // A collection tells the figure, and the program waits for the fork that tells the holders.
  void lookExactly(size_t look) {
    const Memory memory = collectGently(isolate_);
    const int64_t nativeBytes =
        nativeBytesOf(readProcessMemory(MallocReading::kAtOnce).mallocUsedBytes, memory);
    const MemoryReading now = readLevel();
    std::unique_lock lock(mutex_);
    course_.move(look, now);
    course_.end(look, now.levelBytes, std::max<int64_t>(0, nativeBytes - baseMallocBytes_));
    topBytes_ = course_.markBytes();
    if (course_.best() != look) return;
    lock.unlock();
    cancelFrom(1);
    waitForFork(look);
  }

  void cancelFrom(size_t look) {
    const std::scoped_lock lock(mutex_);
    for (const auto& one : running_) one->isSuperseded = one->isSuperseded || one->look >= look;
  }

  void waitForFork(size_t look) {
    const auto running = startCensus(look);
    for (const double endMs = nowMs() + kLongestHoldMs;
         running && !running->hasForked && nowMs() < endMs; std::this_thread::yield())
      Mailbox::deliver();
  }

  std::shared_ptr<Running> startCensus(size_t look) {
    if (!settings_.takeCensus) return nullptr;
    const std::scoped_lock lock(mutex_);
    auto wanted = running_;
    std::erase_if(wanted, [](const auto& one) { return one->isSuperseded.load(); });
    // The oldest goes on, so that some look ends however fast memory rises.
    if (wanted.size() >= kMostAtOnce) wanted[1]->isSuperseded = true;
    auto running = std::make_shared<Running>();
    running->look = look;
    startThread([self = shared_from_this(), look, running] { self->takeCensus(look, running); });
    return running_.emplace_back(std::move(running));
  }

  // On its own thread.
  void takeCensus(size_t look, const std::shared_ptr<Running>& running) {
    try {
      const SharedMemory shared(sizeof(walker::CensusWeight));
      auto* weight = new (shared.data()) walker::CensusWeight();
      Memory memory;
      LiveCensus census =
          settings_.takeCensus(look, [&](SnapshotOrder& order, walker::CensusOrder& wanted) {
            wanted.weight = weight;
            order.occasion = Occasion::kCall;
            order.whileWaiting = [&] {
              if (running->isSuperseded) throw Superseded();
            };
            order.beforeFork = [&, own = order.beforeFork] {
              own();
              memory = readMemory(isolate_);
              const MemoryReading now = readLevel();
              const std::scoped_lock lock(mutex_);
              if (!settings_.isExact) course_.move(look, now);
              tell(look);
              running->hasForked = true;
            };
          });
      const std::scoped_lock lock(mutex_);
      spentMs_ += weight->processorMs;
      if (!settings_.isExact && weight->liveBytes > 0)
        course_.end(look, static_cast<int64_t>(weight->liveBytes),
                    nativeBytesOf(weight->mallocBytes, memory));
      if (look == 0 || course_.best() == look) (look == 0 ? first_ : best_) = std::move(census);
      tell(look);
    } catch (...) {
      // Without this look the figure is less exact, and the program goes on as it would.
      running->hasForked = true;
    }
    const std::scoped_lock lock(mutex_);
    std::erase(running_, running);
  }

  // These two need the mutex.
  [[nodiscard]] nlohmann::json rowOf(size_t position) const {
    const PeakLook& look = course_.looks[position];
    nlohmann::json row = {{"look", position},
                          {"reading", rowOfReading(look.reading, look.gainedBytes)},
                          {"nativeBytes", look.nativeBytes}};
    row["top"] = rowOfReading(look.top, look.topGainedBytes);
    if (look.liveBytes) row["liveBytes"] = *look.liveBytes;
    return row;
  }

  void tell(size_t look) const {
    if (settings_.onLook) settings_.onLook(rowOf(look), course_.best() == look);
  }

  v8::Isolate* const isolate_;
  const std::shared_ptr<Mailbox> mailbox_;
  const Settings settings_;
  const double startedMs_ = nowMs();
  std::atomic<double> gapMs_ = settings_.gapMs;
  // These are for the isolate's thread alone.
  MemoryReading base_;
  int64_t baseMallocBytes_ = 0;
  int64_t survivorBytes_ = 0;
  int64_t topBytes_ = 0;
  uint64_t collections_ = 0;
  int64_t toldTopBytes_ = 0;
  bool isReading_ = false;

  std::mutex mutex_;
  PeakCourse course_;
  std::vector<std::shared_ptr<Running>> running_;
  LiveCensus first_, best_;
  double spentMs_ = 0;
};

PeakWatch::PeakWatch(v8::Isolate* isolate, std::shared_ptr<Mailbox> mailbox, Settings settings)
    : watching_(std::make_shared<Watching>(isolate, std::move(mailbox), std::move(settings))) {
  static_cast<void>(readProcessMemory(MallocReading::kAside));  // A child cannot be the first.
  watching_->lookAtStart();
  startThread([watching = watching_] { watching->poll(); });
  watching_->listen(true);
}

PeakWatch::~PeakWatch() {
  watching_->isOver = true;
  watching_->listen(false);
  watching_->sweepsAtOnce.reset();
}

void PeakWatch::readNow() { watching_->read(); }
void PeakWatch::finish() { watching_->finish(); }
PeakWatch::Outcome PeakWatch::outcome() const { return watching_->outcome(); }

}  // namespace heapline

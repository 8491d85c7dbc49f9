#include "malloc/profiler.h"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "malloc/frame_names.h"
#include "malloc/live_amount.h"
#include "malloc/redirection.h"
#include "malloc/sampling.h"

namespace heapline::native {
namespace {

constexpr std::chrono::milliseconds kTick(20);
constexpr int kTicksBetweenPrunings = 100;
// The least interval doubles for every this many samples in the table, which keeps it from filling
// up.
constexpr size_t kSamplesPerDoubling = 8192;
constexpr double kMaxInterval = 1U << 30U;
// How fast the interval follows the cost, in one tick.
constexpr double kMostRise = 4;
constexpr double kMostFall = 0.9;
// Time that sampling has not used is saved for this long. Without that, each burst of work would
// raise the interval, however rare the bursts, until a few samples stood for everything.
constexpr double kSavedForMs = 1000;
// The lock is held for this many samples at a time.
constexpr size_t kSamplesAtOnce = 256;

std::atomic<bool> isExiting = false;

void forEachSample(SampleKey from, const std::function<void(SampleKey, const Sample&)>& visit) {
  for (std::vector<std::pair<SampleKey, Sample>> some;; some.clear()) {
    withTable([&](const SampleTable& table) {
      for (auto at = table.samples().lower_bound(from);
           at != table.samples().end() && some.size() < kSamplesAtOnce; ++at)
        some.emplace_back(*at);
    });
    if (some.empty()) return;
    for (const auto& [key, sample] : some) visit(key, sample);
    from = {some.back().first.kind, some.back().first.number + 1};
  }
}

void pruneEnded() {
  forEachSample({NativeKind::kFile, 0}, [](SampleKey key, const Sample& sample) {
    if (!hasEnded(key, sample)) return;
    withTable([&](SampleTable& table) {
      if (table.find(key, sample.ordinal) != nullptr) table.remove(key);
    });
  });
}

}  // namespace

class Profiler {
 public:
  Profiler(const NativeSamplingTerms* terms, const void* v8Code)
      : terms_{terms}, interval_(static_cast<double>(terms->interval)), redirection_(v8Code) {
    // A module that is opened while the process exits would run its constructors again.
    [[maybe_unused]] static const int kOnce = std::atexit([] { isExiting = true; });
    followModules();
    startSampling(terms->interval);
    try {
      thread_ = std::thread([this] { keepUp(); });
    } catch (...) {
      stopSampling();
      throw;
    }
  }

  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  ~Profiler() {
    withState([&] { isOver_ = true; });
    ended_.notify_all();
    thread_.join();
    stopSampling();
  }

  void addTerms(const NativeSamplingTerms* terms) {
    withState([&] {
      terms_.push_back(terms);
      interval_ = std::min(interval_, static_cast<double>(terms->interval));
    });
  }

  // Returns whether any other share remains.
  bool removeTerms(const NativeSamplingTerms* terms) {
    const std::scoped_lock lock(stateMutex_);
    std::erase(terms_, terms);
    return !terms_.empty();
  }

  uint32_t numberOf(const Frame& function) {
    const std::scoped_lock lock(stateMutex_);
    const auto [found, isNew] = numberByFunction_.try_emplace(
        std::tuple(function.line, function.column, function.functionName, function.file),
        static_cast<uint32_t>(functions_.size()));
    if (isNew) functions_.push_back(function);
    return found->second;
  }

  NativeProfile read(uint64_t firstOrdinal) {
    pruneEnded();
    const std::scoped_lock lock(modulesMutex_);
    followModules();
    using Numbers = std::vector<uint32_t>;
    std::map<std::tuple<NativeKind, Numbers, Numbers>, NativeProfile::Row> rows;
    forEachSample({NativeKind::kMalloc, 0}, [&](SampleKey key, const Sample& sample) {
      if (sample.ordinal < firstOrdinal) return;
      NativeProfile::Row row{.kind = key.kind};
      for (const Address address : sample.returnAddresses) {
        if (const auto number = names_.numberOf(address, sample.ordinal))
          row.nativeStack.push_back(*number);
      }
      if (sample.thread == nullptr)
        row.stack.assign(sample.functions.begin(), sample.functions.end());
      auto& all = rows.try_emplace({row.kind, row.nativeStack, row.stack}, row).first->second;
      all.amount += amountOf(key, sample);
      all.samples++;
    });
    NativeProfile profile{.nativeFrames = names_.frames(),
                          .unseenModules = redirection_.unseenModules()};
    withState([&] { profile.frames = functions_; });
    for (auto& [key, row] : rows) profile.rows.push_back(std::move(row));
    return profile;
  }

 private:
  void withState(const std::function<void()>& use) {
    const std::scoped_lock lock(stateMutex_);
    use();
  }

  void followModules() {
    const uint64_t changes = moduleChanges();
    if (isExiting || moduleChanges_.exchange(changes) == changes) return;
    const std::vector<Module> modules = loadedModules();
    names_.noteModules(modules, lastOrdinal());
    redirection_.apply(modules);
  }

  // Call with stateMutex_ held. Of all the shares' terms, it takes the shortest interval and the
  // largest share of time.
  void adjustInterval(double elapsedMs) {
    if (terms_.empty()) return;
    size_t samples = 0;
    withTable([&](const SampleTable& table) { samples = table.samples().size(); });
    double least = kMaxInterval;
    double shareOfTime = 0;
    for (const NativeSamplingTerms* terms : terms_) {
      least = std::min(least, static_cast<double>(terms->interval));
      shareOfTime = std::max(shareOfTime, terms->shareOfTime);
    }
    const double excess = takeSpentMs() / (shareOfTime * elapsedMs);
    savedMs_ = std::clamp(savedMs_ + (1 - excess) * elapsedMs, 0.0, kSavedForMs);
    const double mostRise = savedMs_ > 0 ? 1 : kMostRise;
    interval_ = std::max(std::ldexp(least, static_cast<int>(samples / kSamplesPerDoubling)),
                         interval_ * std::clamp(excess, kMostFall, mostRise));
    interval_ = std::min(interval_, kMaxInterval);
    setInterval(static_cast<uint64_t>(interval_));
  }

  void keepUp() {
    auto last = std::chrono::steady_clock::now();
    for (int tick = 1;; tick++) {
      {
        std::unique_lock lock(stateMutex_);
        if (ended_.wait_for(lock, kTick, [&] { return isOver_; })) return;
        const auto before = std::exchange(last, std::chrono::steady_clock::now());
        adjustInterval(std::chrono::duration<double, std::milli>(last - before).count());
      }
      try {
        if (tick % kTicksBetweenPrunings == 0) pruneEnded();
        const std::scoped_lock lock(modulesMutex_);
        followModules();
      } catch (const std::bad_alloc&) {
        moduleChanges_ = 0;
      }
    }
  }

  std::mutex stateMutex_;
  std::condition_variable ended_;
  bool isOver_ = false;
  std::vector<const NativeSamplingTerms*> terms_;
  double interval_;
  double savedMs_ = kSavedForMs;
  std::vector<Frame> functions_;
  std::map<std::tuple<uint32_t, uint32_t, std::string, std::string>, uint32_t> numberByFunction_;

  // Whoever holds this mutex can be waiting for the loader. So it is taken before stateMutex_, and
  // never while that is held.
  std::mutex modulesMutex_;
  std::atomic<uint64_t> moduleChanges_ = 0;
  FrameNames names_;
  Redirection redirection_;

  std::thread thread_;
};

namespace {

// The profiler is behind a plain pointer, so that no static destructor ends it: a share can still
// be in use when the process exits.
std::mutex sharesMutex;
Profiler* running = nullptr;

}  // namespace

ProfilerShare::ProfilerShare(NativeSamplingTerms terms, const void* v8Code) : terms_(terms) {
  const std::scoped_lock lock(sharesMutex);
  firstOrdinal_ = lastOrdinal() + 1;
  if (running == nullptr)
    running = new Profiler(&terms_, v8Code);
  else
    running->addTerms(&terms_);
  profiler_ = running;
}

ProfilerShare::~ProfilerShare() {
  const std::scoped_lock lock(sharesMutex);
  if (!running->removeTerms(&terms_)) delete std::exchange(running, nullptr);
}

NativeProfile ProfilerShare::read() const { return profiler_->read(firstOrdinal_); }

uint32_t numberOfFunction(const Frame& function) { return running->numberOf(function); }

}  // namespace heapline::native

#include "malloc/sampling.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <mutex>
#include <random>
#include <utility>

#include "malloc/modules.h"

namespace heapline::native {
namespace {

using Clock = std::chrono::steady_clock;

// A descriptor, a thread or a child is sampled like a block of this size.
constexpr size_t kResourceBytes = 131'072;

// None of these has a destructor, since other threads go on allocating while the process exits.
std::mutex tableMutex;
SampleTable* table = nullptr;
AddressRange heaplineCode;
AddressRange loaderCode;
std::atomic<uint64_t> currentInterval;
std::atomic<uint64_t> ordinals;
std::atomic<Clock::rep> spent;

// Marks the calling thread as being inside the sampler, and preserves errno. Whatever the thread
// allocates or frees meanwhile is passed through, and so is the work of a signal handler that
// interrupts it. The marks are in a table, since a thread_local variable cannot be used here.
class ReentryGuard {
 public:
  ReentryGuard() {
    const pthread_t self = pthread_self();
    auto& near = threads_[hot::hash(self, kBits)];
    if (std::ranges::any_of(near, [&](const auto& place) { return place == self; })) return;
    for (std::atomic<pthread_t>& place : near) {
      if (pthread_t nobody = 0; !place.compare_exchange_strong(nobody, self)) continue;
      place_ = &place;
      return;
    }
  }
  ReentryGuard(const ReentryGuard&) = delete;
  ReentryGuard& operator=(const ReentryGuard&) = delete;
  ~ReentryGuard() {
    if (place_ != nullptr) *place_ = 0;
    errno = errno_;
  }
  [[nodiscard]] bool isFirst() const { return place_ != nullptr; }

 private:
  static constexpr unsigned kBits = 8;
  static inline std::array<std::array<std::atomic<pthread_t>, 8>, size_t{1} << kBits> threads_;
  std::atomic<pthread_t>* place_ = nullptr;
  int errno_ = errno;
};

// Random gaps give every byte the same chance, whatever rhythm the program has.
void rewind(hot::Countdown& countdown) {
  std::minstd_rand random(countdown.seed);
  const uint64_t interval = currentInterval;
  countdown.interval = interval;
  countdown.bytesLeft =
      static_cast<int64_t>(std::exponential_distribution()(random) * static_cast<double>(interval));
  countdown.seed = random();
}

template <typename Change>
bool changeTable(const Change& change) {
  const std::scoped_lock lock(tableMutex);
  try {
    return table != nullptr && change();
  } catch (const std::bad_alloc&) {
    return false;
  }
}

template <typename Change>
bool changeFromHook(const Change& change) {
  if (!hot::isOn) return false;
  const ReentryGuard guard;
  return guard.isFirst() && changeTable(change);
}

// With the lock held.
bool remove(SampleKey key) {
  const bool wasThere = table->remove(key);
  if (wasThere && key.kind == NativeKind::kMalloc) hot::filterOf(key.number)--;
  return wasThere;
}

uint64_t inodeOf(SampleKey key) {
  struct stat status {};
  if (key.kind == NativeKind::kFile || key.kind == NativeKind::kSocket)
    fstat(static_cast<int>(key.number), &status);
  return status.st_ino;
}

bool note(SampleKey key, size_t bytes, const void* caller) {
  hot::Countdown* countdown = hot::isOn ? hot::countDown(bytes) : nullptr;
  return countdown != nullptr && hot::takeSample(*countdown, key, bytes, caller);
}

size_t inWholePages(size_t bytes) {
  const auto pageBytes = static_cast<size_t>(getpagesize());
  return (bytes + pageBytes - 1) / pageBytes * pageBytes;
}

}  // namespace

bool hot::takeSample(Countdown& countdown, SampleKey key, size_t bytes, const void* caller) {
  const ReentryGuard guard;
  const double chance =
      -std::expm1(-static_cast<double>(bytes) / static_cast<double>(countdown.interval));
  rewind(countdown);
  // The loader may be in the middle of changing what the unwinder reads.
  if (!guard.isFirst() || bytes == 0 || loaderCode.contains(reinterpret_cast<Address>(caller)))
    return false;
  const TimeSpent time;
  const CallStack stack(caller, heaplineCode);
  const Sample figures{.ordinal = ++ordinals,
                       .bytes = bytes,
                       .weight = 1 / chance,
                       .inode = inodeOf(key),
                       .thread = JavaScriptThread::current()};
  return !stack.isFromHeapline() && changeTable([&] {
    remove(key);
    table->add(key, figures, stack);
    if (key.kind == NativeKind::kMalloc) filterOf(key.number)++;
    return true;
  });
}

void hot::dropBlock(Address block) {
  changeFromHook([&] { return remove({NativeKind::kMalloc, block}); });
}

void noteMapped(const void* start, size_t bytes, const void* caller) {
  note({NativeKind::kMapping, reinterpret_cast<Address>(start)}, inWholePages(bytes), caller);
}

void noteGrown(const void* start, size_t bytes, const void* caller) {
  forgetMapped(start, bytes);
  note({NativeKind::kWasm, reinterpret_cast<Address>(start)}, bytes, caller);
}

bool forgetMapped(const void* start, size_t bytes) {
  const auto address = reinterpret_cast<Address>(start);
  const AddressRange range{address, address + inWholePages(bytes)};
  return changeFromHook([&] {
    table->unmap(NativeKind::kWasm, range);
    return table->unmap(NativeKind::kMapping, range);
  });
}

bool noteResource(NativeKind kind, Address number, const void* caller) {
  forgetResource(kind, number);
  return note({kind, number}, kResourceBytes, caller);
}

void forgetResource(NativeKind kind, Address number) {
  changeFromHook([&] { return remove({kind, number}); });
}

void startSampling(uint64_t interval) {
  static std::once_flag once;
  std::call_once(once, [] {
    // A child may have been forked while another thread had the table's lock, or the loader's.
    pthread_atfork(nullptr, nullptr, [] { hot::isOn = false; });
    for (const Module& module : loadedModules()) {
      if (module.isHeapline()) heaplineCode = module.range;
      if (module.isLoader()) loaderCode = module.range;
    }
    std::minstd_rand seeds(Clock::now().time_since_epoch().count());
    for (hot::Countdown& countdown : hot::countdowns) countdown.seed = hot::hash(seeds(), 31);
    JavaScriptThread::prepare();
  });
  auto* made = new SampleTable();
  {
    const std::scoped_lock lock(tableMutex);
    table = made;
  }
  setInterval(interval);
  hot::isOn = true;
}

void stopSampling() {
  hot::isOn = false;
  const std::scoped_lock lock(tableMutex);
  delete std::exchange(table, nullptr);
  for (auto& count : hot::filter) count.store(0, std::memory_order_relaxed);
}

void setInterval(uint64_t bytes) {
  // A countdown that was drawn for a long interval would be slow to notice a shorter one, so all
  // are drawn again.
  if (currentInterval.exchange(bytes) > bytes || !hot::isOn) {
    for (hot::Countdown& countdown : hot::countdowns) rewind(countdown);
  }
}

uint64_t lastOrdinal() { return ordinals; }

TimeSpent::~TimeSpent() { spent += (Clock::now() - start_).count(); }

double takeSpentMs() {
  return std::chrono::duration<double, std::milli>(Clock::duration(spent.exchange(0))).count();
}

void withTable(const std::function<void(SampleTable&)>& use) {
  changeFromHook([&] {
    use(*table);
    return true;
  });
}

}  // namespace heapline::native

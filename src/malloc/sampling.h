// Decides which allocations become samples, and drops a sample when its block is freed. All of it
// runs inside other code's calls of malloc, on any thread.
//
// The usual call takes no lock, and costs a subtraction and a look into a small filter. A sample
// takes one lock, under which nothing waits for the loader or for V8. In a forked child all is off.
//
// Nothing here may use a thread-local variable: the loader takes those from malloc at their first
// use.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>

#include "malloc/sample_table.h"

namespace heapline::native {

// Not from two threads at once.
void startSampling(uint64_t interval);
void stopSampling();
// The mean number of bytes from one sample to the next.
void setInterval(uint64_t bytes);

uint64_t lastOrdinal();

// The time for which one exists counts as a cost of sampling.
class TimeSpent {
 public:
  TimeSpent() = default;
  TimeSpent(const TimeSpent&) = delete;
  TimeSpent& operator=(const TimeSpent&) = delete;
  ~TimeSpent();

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Since the last call.
double takeSpentMs();

// Under the lock, and only while sampling is on. What `use` allocates is not sampled.
void withTable(const std::function<void(SampleTable&)>& use);

// `caller` is the return address of the hook.
void noteMapped(const void* start, size_t bytes, const void* caller);
void noteGrown(const void* start, size_t bytes, const void* caller);
// Returns whether any of it had been sampled.
bool forgetMapped(const void* start, size_t bytes);
// Returns whether it has become a sample.
bool noteResource(NativeKind kind, Address number, const void* caller);
void forgetResource(NativeKind kind, Address number);

namespace hot {

// Threads are told apart by where their stacks are. Two threads that share a countdown only make it
// a little slower.
struct alignas(64) Countdown {
  std::atomic<int64_t> bytesLeft;
  std::atomic<uint64_t> interval;  // The mean interval when bytesLeft was drawn.
  std::atomic<uint64_t> seed;
};

constexpr unsigned kCountdownBits = 7;
constexpr unsigned kFilterBits = 17;

inline std::atomic<bool> isOn;
inline std::array<Countdown, size_t{1} << kCountdownBits> countdowns;
// For each result of filterOf(), how many sampled blocks have it. Where that is 0, free() knows
// without the lock that its block is no sample.
inline std::array<std::atomic<uint8_t>, size_t{1} << kFilterBits> filter;

constexpr size_t hash(uint64_t value, unsigned bits) {
  return (value * 0x9e3779b97f4a7c15U) >> (64 - bits);
}

// Neighbouring blocks share a line of the processor's cache here, which a real hash would prevent.
inline std::atomic<uint8_t>& filterOf(Address block) {
  const Address number = block / alignof(std::max_align_t);
  return filter[(number ^ (number >> kFilterBits)) % filter.size()];
}

// Subtracts the bytes from the calling thread's countdown. Returns the countdown if it has run out,
// and otherwise null.
inline Countdown* countDown(size_t bytes) {
  const auto stack = reinterpret_cast<Address>(__builtin_frame_address(0));
  Countdown& countdown = countdowns[hash(stack >> 20U, kCountdownBits)];
  const int64_t left =
      countdown.bytesLeft.load(std::memory_order_relaxed) - static_cast<int64_t>(bytes);
  countdown.bytesLeft.store(left, std::memory_order_relaxed);
  return left < 0 ? &countdown : nullptr;
}

bool takeSample(Countdown& countdown, SampleKey key, size_t bytes, const void* caller);
void dropBlock(Address block);

}  // namespace hot

inline void forgetBlock(const void* block) {
  const auto address = reinterpret_cast<Address>(block);
  if (hot::filterOf(address).load(std::memory_order_relaxed) != 0) hot::dropBlock(address);
}

inline void* noteBlock(void* block, size_t bytes, const void* caller) {
  if (block == nullptr || !hot::isOn.load(std::memory_order_relaxed)) return block;
  // A sample with this address was freed in some way that has no hook.
  forgetBlock(block);
  if (hot::Countdown* countdown = hot::countDown(bytes))
    hot::takeSample(*countdown, {NativeKind::kMalloc, reinterpret_cast<Address>(block)}, bytes,
                    caller);
  return block;
}

}  // namespace heapline::native

#include "core/analysis/growth/peak_course.h"

#include <bit>
#include <catch2/catch.hpp>
#include <functional>

namespace heapline {
namespace {

constexpr int64_t kMegabyte = int64_t{1} << 20U;

// Reads every 10 ms, and takes every look that is due. Both functions give megabytes by the time.
PeakCourse followCourse(int durationMs, const std::function<int64_t(int)>& live,
                        const std::function<int64_t(int)>& garbage) {
  PeakCourse course({}, 24 * kMegabyte, 1);
  for (int ms = 10; ms <= durationMs; ms += 10) {
    if (garbage(ms) < garbage(ms - 10)) course.noteMajorCollection();
    const MemoryReading now{.atMs = static_cast<double>(ms),
                            .levelBytes = (live(ms) + garbage(ms)) * kMegabyte};
    if (course.read(now) != PeakCourse::Due::kNothing)
      course.end(course.begin(), live(ms) * kMegabyte, 0);
  }
  return course;
}

TEST_CASE(
    "a peak that lasts 200 ms is looked at, in a number of looks that grows with its logarithm") {
  for (const int peak : {50, 170, 900, 4000}) {
    const int topMs = peak * 2;
    const auto live = [&](int ms) { return ms < topMs ? ms / 2 : ms < topMs + 200 ? peak : 5; };
    const PeakCourse course = followCourse(topMs + 1000, live, [](int) { return 0; });
    CHECK(course.markBytes() >= peak * kMegabyte * 96 / 100);
    CHECK(course.looks.size() <= size_t{2} * std::bit_width(static_cast<unsigned>(peak / 12)));
  }
}

TEST_CASE("garbage that comes and goes for an hour takes few looks, and hides no higher peak") {
  constexpr int kHourMs = 3'600'000;
  const auto live = [](int ms) { return ms > kHourMs - 500 ? 900 : 100; };
  const PeakCourse course = followCourse(kHourMs, live, [](int ms) { return ms % 3000 / 10; });
  CHECK(course.looks.size() < 12);
  CHECK(course.markBytes() == 900 * kMegabyte);
}

TEST_CASE("while a look is being taken, no other is asked for at the same level") {
  PeakCourse course({}, 24 * kMegabyte, 1);
  const auto dueAt = [&](int ms) {
    return course.read({.atMs = static_cast<double>(ms),
                        .levelBytes = 100 * kMegabyte,
                        .otherBytes = std::min(ms, 100) * kMegabyte / 10});
  };
  REQUIRE(dueAt(10) == PeakCourse::Due::kNow);
  const size_t look = course.begin();
  for (int ms = 20; ms < 500; ms += 10) REQUIRE(dueAt(ms) == PeakCourse::Due::kNothing);
  course.end(look, 100 * kMegabyte, 0);
  CHECK(dueAt(500) == PeakCourse::Due::kIfCheap);
}

}  // namespace
}  // namespace heapline

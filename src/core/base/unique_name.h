// A name that no other process or call will come up with. It is no secret.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

namespace heapline {

// Not std::random_device, which would tie a release binary to the newest glibc.
inline std::string uniqueName() {
  static std::atomic<uint64_t> calls = 0;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const auto uptime = std::chrono::steady_clock::now().time_since_epoch().count();
  const uint64_t place = reinterpret_cast<uintptr_t>(&calls) ^ static_cast<uint64_t>(uptime);
  return std::to_string(now) + std::to_string((place + calls++) * 0x9E3779B97F4A7C15 >> 24U);
}

}  // namespace heapline

// Readings of memory as JSON, for a command that looks on from outside. lib/looks/readings.js has
// the other side.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "capture/observed_thread.h"

namespace heapline {

nlohmann::json threadMemoryRow(const ThreadReading& reading, uint64_t heapLimitBytes);
// As of now. From any thread.
nlohmann::json processMemoryRow();
std::string lineOf(const nlohmann::json& value);

}  // namespace heapline

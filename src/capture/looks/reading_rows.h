// Readings of memory as JSON, for a command that looks on from outside. lib/observe/readings.js has
// the other side.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "capture/looks/observed_thread.h"
#include "core/system/open_resources.h"
#include "core/system/process_memory.h"

namespace heapline {

struct ProcessReading {
  // As of now. From any thread.
  double atMs = nowMs();
  uint64_t rssBytes = readRssBytes();
  ProcessMemory memory = readProcessMemory(MallocReading::kAside);
  OpenResources resources = countOpenResources();
};

nlohmann::json threadMemoryRow(const ThreadReading& reading, uint64_t heapLimitBytes);
nlohmann::json processMemoryRow(const ProcessReading& reading);
nlohmann::json openResourcesRow(const OpenResources& open);
nlohmann::json nativeProfileRow(const NativeProfile& profile);
std::string lineOf(const nlohmann::json& value);

}  // namespace heapline

#include "capture/reading_rows.h"

#include "core/system/process_memory.h"

namespace heapline {

using nlohmann::json;

json threadMemoryRow(const ThreadReading& reading, uint64_t heapLimitBytes) {
  return {{"heapBytes", reading.heapBytes},
          {"heapLimitBytes", heapLimitBytes},
          {"residentHeapBytes", reading.residentHeapBytes},
          {"externalBytes", reading.externalBytes},
          {"allocatedBytes", reading.allocatedBytes}};
}

json processMemoryRow() {
  const ProcessMemory memory = readProcessMemory();
  const auto orNull = [](std::optional<uint64_t> bytes) { return bytes ? json(*bytes) : json(); };
  return {{"atMs", nowMs()},
          {"rssBytes", readRssBytes()},
          {"mallocUsedBytes", orNull(memory.mallocUsedBytes)},
          {"mallocFreeBytes", orNull(memory.mallocFreeBytes)},
          {"mappedFileBytes", orNull(memory.mappedFileBytes)}};
}

std::string lineOf(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace heapline

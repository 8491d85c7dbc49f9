#include "capture/looks/reading_rows.h"

#include <array>

#include "core/analysis/privacy/vocabulary.h"

namespace heapline {

using nlohmann::json;

json threadMemoryRow(const ThreadReading& reading, uint64_t heapLimitBytes) {
  return {{"heapBytes", reading.heapBytes},
          {"heapLimitBytes", heapLimitBytes},
          {"residentHeapBytes", reading.residentHeapBytes},
          {"externalBytes", reading.externalBytes},
          {"allocatedBytes", reading.allocatedBytes},
          {"majorCollections", reading.majorCollections}};
}

json processMemoryRow(const ProcessReading& reading) {
  const ProcessMemory& memory = reading.memory;
  const auto orNull = [](std::optional<uint64_t> bytes) { return bytes ? json(*bytes) : json(); };
  return {{"atMs", reading.atMs},
          {"rssBytes", reading.rssBytes},
          {"mallocUsedBytes", orNull(memory.mallocUsedBytes)},
          {"mallocFreeBytes", orNull(memory.mallocFreeBytes)},
          {"mappedFileBytes", orNull(memory.mappedFileBytes)},
          {"resources", openResourcesRow(reading.resources)}};
}

json openResourcesRow(const OpenResources& open) {
  return {{"files", open.files},
          {"sockets", open.sockets},
          {"threads", open.threads},
          {"children", open.children},
          {"descriptorLimit", open.descriptorLimit}};
}

json nativeProfileRow(const NativeProfile& profile) {
  constexpr std::array kKinds = {"malloc",  "mapping", "wasm",    "files",
                                 "sockets", "threads", "children"};
  json result = {{"rows", json::array()},
                 {"frames", json::array()},
                 {"nativeFrames", json::array()},
                 {"unseenModules", profile.unseenModules}};
  for (const auto& [kind, amount, samples, nativeStack, stack] : profile.rows) {
    result["rows"].push_back({{"kind", kKinds[static_cast<size_t>(kind)]},
                              {"amount", amount},
                              {"samples", samples},
                              {"nativeStack", nativeStack},
                              {"stack", stack}});
  }
  for (const auto& [name, file, line, column] : profile.frames) {
    result["frames"].push_back({{"functionName", name},
                                {"file", publicPartOfScriptName(file)},
                                {"line", line},
                                {"column", column}});
  }
  for (const auto& [symbol, module, offset] : profile.nativeFrames)
    result["nativeFrames"].push_back({{"symbol", symbol}, {"module", module}, {"offset", offset}});
  return result;
}

std::string lineOf(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace heapline

#include <algorithm>

#include "walker/mark/sampled_objects.h"
#include "walker/timeline/object_stacks.h"

namespace heapline::walker {

ObjectStacks findSampledStacks(const LiveHeap& heap, const AllocationProfile& profile) {
  Traces traces;
  std::unordered_map<uint32_t, uint32_t> callById;
  for (const AllocationProfile::Call& call : profile.calls) {
    const auto at = static_cast<uint32_t>(traces.calls.size());
    callById[call.id] = at;
    traces.calls.push_back({static_cast<uint32_t>(call.parent), at});
    traces.frames.push_back(call.frame);
  }
  const auto add = [](uint32_t& total, uint64_t amount) {
    total = static_cast<uint32_t>(std::min<uint64_t>(UINT32_MAX, total + amount));
  };
  const auto objects = findSampled(heap);
  std::vector<std::pair<Word, uint32_t>> calls;
  for (const AllocationProfile::Sample& sample : profile.samples) {
    const auto found = objects.find(sample.ordinal);
    if (found == objects.end()) continue;
    calls.emplace_back(found->second, callById.at(sample.callId));
    add(traces.calls[calls.back().second].count, sample.bytes / sample.objectBytes);
    add(traces.calls[calls.back().second].bytes, sample.bytes);
  }
  std::ranges::sort(calls, std::greater());
  return {std::move(traces), [calls = std::move(calls)](Word object) mutable {
            while (!calls.empty() && calls.back().first < object) calls.pop_back();
            return !calls.empty() && calls.back().first == object ? calls.back().second : kNone;
          }};
}

}  // namespace heapline::walker

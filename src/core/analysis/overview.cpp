#include "core/analysis/overview.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/analysis/allocations.h"
#include "core/analysis/places.h"

namespace heapline {
namespace {

constexpr size_t kExamples = 3;

class Shares {
 public:
  // `of` is kept from the first time that the key is added.
  void add(uint32_t key, uint32_t of, uint64_t count, uint64_t bytes) {
    Share& share = byKey_.try_emplace(key, Share{of}).first->second;
    share.count += count;
    share.bytes += bytes;
  }
  [[nodiscard]] std::vector<Share> largest(size_t limit = SIZE_MAX) const {
    std::vector<Share> shares;
    shares.reserve(byKey_.size());
    for (const auto& entry : byKey_) shares.push_back(entry.second);
    std::sort(shares.begin(), shares.end(), [](const Share& a, const Share& b) {
      return std::pair(a.bytes, b.of) > std::pair(b.bytes, a.of);
    });
    shares.resize(std::min(limit, shares.size()));
    return shares;
  }

 private:
  std::unordered_map<uint32_t, Share> byKey_;
};

struct ClassShares {
  Shares places, calls, bars;
};

// By class: its position in `keys`, or kNone.
std::vector<uint32_t> positionsOf(const ClassIndex& index, const std::vector<std::string>& keys) {
  std::unordered_map<std::string_view, uint32_t> byKey;
  for (uint32_t at = 0; at < keys.size(); at++) byKey[keys[at]] = at;
  std::vector<uint32_t> positions;
  positions.reserve(index.classes.size());
  for (const ClassIndex::Class& one : index.classes)
    positions.push_back(byKey.contains(one.key) ? byKey[one.key] : kNone);
  return positions;
}

}  // namespace

Overview surveyHeap(const HeapPaths& paths, const std::vector<std::string>& classKeys,
                    const std::vector<uint32_t>& barOfInterval, std::string_view ownFolder,
                    const Progress& progress) {
  const Heap& heap = paths.heap;
  const HeapGraph& graph = paths.graph;
  const Places places(paths, progress, Places::Keys::kOfThisProcess);
  const auto positions = positionsOf(heap.classes, classKeys);
  const auto charged =
      graph.traces.frames.empty() ? std::vector<uint32_t>() : chargedFrames(graph, ownFolder);
  const BirthFilter recorded =
      heap.bornIn(graph.isTimeline() ? std::optional(TimeRange()) : std::nullopt);
  std::vector<ClassShares> classes(classKeys.size());
  std::map<uint32_t, Shares> functions;
  for (const Node node : graph.nodes()) {
    progress.poll(node);
    if (!recorded.accepts(node)) continue;
    const Node origin = recorded.origin(node);
    const uint32_t call = callOf(graph, origin);
    const auto interval = intervalOf(graph.ticks, graph.nodeId[origin]);
    const uint32_t bar = interval && graph.isTimeline() ? barOfInterval.at(*interval) : kNone;
    if (bar != kNone && call != kNone && charged[call] != kNone)
      functions[charged[call]].add(bar, bar, origin == node ? 1 : 0, graph.nodeBytes[node]);

    const uint32_t position = positions[heap.classes.ofNode[node]];
    const uint64_t bytes = heap.shallowBytes[node];
    if (position == kNone || bytes == 0) continue;
    classes[position].places.add(places.ofNode[node], node, 1, bytes);
    if (call != kNone) classes[position].calls.add(call, call, 1, bytes);
    if (bar != kNone) classes[position].bars.add(bar, bar, 1, bytes);
  }
  Overview overview;
  for (const ClassShares& one : classes) {
    overview.classes.push_back(
        {one.places.largest(kExamples), one.calls.largest(kExamples), one.bars.largest()});
  }
  for (const auto& [frame, bars] : functions) overview.functions.push_back({frame, bars.largest()});
  return overview;
}

}  // namespace heapline

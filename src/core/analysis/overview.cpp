#include "core/analysis/overview.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "core/analysis/allocations/allocations.h"
#include "core/analysis/own_objects.h"
#include "core/analysis/paths/places.h"

namespace heapline {
namespace {

constexpr size_t kExamples = 3;
constexpr size_t kExamplesWithBars = 8;

class Shares {
 public:
  void add(uint32_t of, uint64_t count, uint64_t bytes) {
    Share& share = byKey_.try_emplace(of, Share{of}).first->second;
    share.count += count;
    share.bytes += bytes;
  }
  [[nodiscard]] const Share* find(uint32_t of) const {
    const auto found = byKey_.find(of);
    return found == byKey_.end() ? nullptr : &found->second;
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

class Examples {
 public:
  // Counts one object under `key`. The `of` that was passed with the key's first object stands for
  // all of them.
  void add(uint32_t key, uint32_t of, uint32_t bar, uint64_t bytes) {
    const uint32_t first = firstOfKey_.try_emplace(key, of).first->second;
    totals_.add(first, 1, bytes);
    if (bar != kNone) byBar_[bar].add(first, 1, bytes);
  }

  [[nodiscard]] std::vector<Example> choose() const {
    const std::vector<Share> all = totals_.largest();
    std::set<uint32_t> leaders;
    for (const auto& entry : byBar_) leaders.insert(entry.second.largest(1).front().of);
    std::vector<Example> chosen;
    for (const Share& share : all) {
      if (chosen.size() == kExamplesWithBars) break;
      if (chosen.size() < kExamples || leaders.contains(share.of))
        chosen.push_back({share, barsOf(share.of)});
    }
    return chosen;
  }

 private:
  [[nodiscard]] std::vector<Share> barsOf(uint32_t of) const {
    std::vector<Share> bars;
    for (const auto& [bar, shares] : byBar_) {
      if (const Share* share = shares.find(of)) bars.push_back({bar, share->count, share->bytes});
    }
    return bars;
  }

  std::unordered_map<uint32_t, uint32_t> firstOfKey_;
  Shares totals_;
  std::map<uint32_t, Shares> byBar_;
};

struct ClassShares {
  Examples places, calls;
  Shares bars;
  Share own;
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
      graph.traces.frames.empty() ? std::vector<uint32_t>() : chargedFrames(graph, {});
  const std::vector<bool> isOwn = findOwnObjects(heap, ownFolder, progress);
  const BirthFilter recorded =
      heap.bornIn(graph.isTimeline() ? std::optional(TimeRange()) : std::nullopt);
  std::vector<ClassShares> classes(classKeys.size());
  const StackShares stackShares(graph);
  std::map<uint32_t, Shares> functions;
  for (const Node node : graph.nodes()) {
    progress.poll(node);
    if (!recorded.accepts(node)) continue;
    const Node origin = recorded.origin(node);
    const uint32_t call = callOf(graph, origin);
    const auto interval = intervalOf(graph.ticks, graph.nodeId[origin]);
    const uint32_t bar = interval && graph.isTimeline() ? barOfInterval.at(*interval) : kNone;
    const auto share = stackShares.of(node, origin);
    if (bar != kNone && share.count + share.bytes > 0 && !isOwn[node])
      functions[charged[call]].add(bar, share.count, share.bytes);

    const uint32_t position = positions[heap.classes.ofNode[node]];
    const uint64_t bytes = heap.shallowBytes[node];
    if (position == kNone || bytes == 0) continue;
    ClassShares& shares = classes[position];
    if (isOwn[node]) {
      shares.own.count++;
      shares.own.bytes += bytes;
      continue;
    }
    shares.places.add(places.ofNode[node], node, bar, bytes);
    // The stacks of a few samples would pass for those of the whole class.
    if (call != kNone && graph.samplingInterval() == 0) shares.calls.add(call, call, bar, bytes);
    if (bar != kNone) shares.bars.add(bar, 1, bytes);
  }
  Overview overview;
  for (const ClassShares& one : classes)
    overview.classes.push_back(
        {one.places.choose(), one.calls.choose(), one.bars.largest(), one.own});
  for (const auto& [frame, bars] : functions) overview.functions.push_back({frame, bars.largest()});
  return overview;
}

}  // namespace heapline

#include "walker/census/census_choice.h"

#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "walker/mark/sampled_objects.h"

namespace heapline::walker {
namespace {

// An object is heavy if many bytes hang from it. They are chosen heaviest first, so a heap that has
// more than this many loses only the lightest.
constexpr size_t kMaxHeavyObjects = 40'000;
constexpr uint64_t kMinHeavyBytes = 2048;
// In a census that stands alone, the least weight rises with the heap, so that all of them fit.
constexpr uint64_t kMinHeavyBytesAlone = 16'384;
constexpr uint64_t kMinHeavyOneIn = 16'384;
constexpr uint64_t kMinInternalBytes = 65'536;
constexpr size_t kMaxSamples = 20'000;
constexpr size_t kMaxScopesOut = 3;

class Chooser {
 public:
  Chooser(GraphView& graph, const HolderTree& tree, CensusChoice& choice)
      : graph_(graph), live_(graph.heap.live), tree_(tree), choice_(choice) {}

  void keepNamed(std::span<const NamedObject> named) {
    for (const auto [object, id] : named) {
      if (isReached(object) && !tree_.isBeyondDepth(live_.nodeOf(object)))
        choice_.objects[live_.nodeOf(object)] = {object, id, false};
    }
    for (const auto [object, id] : named) {
      if (choice_.objects.contains(live_.nodeOf(object)))
        addPathTo(tree_.parentOf(live_.nodeOf(object)));
    }
  }

  void addHeavy(uint64_t minBytes) {
    std::priority_queue<std::pair<uint64_t, Word>> heaviest;
    std::vector<bool> isQueued(live_.endOfNodes());
    const auto consider = [&](Word object, Node node) {
      const bool isInternal = tree_.rankOf(node) == PathRank::kInternal;
      if (tree_.bytesFrom(node) < std::max(isInternal ? kMinInternalBytes : 0, minBytes) ||
          tree_.isBeyondDepth(node) || isQueued[node])
        return;
      isQueued[node] = true;
      heaviest.emplace(tree_.bytesFrom(node), object);
    };
    for (const Word top : tree_.tops) consider(top, live_.nodeOf(top));
    for (size_t count = 0; count < kMaxHeavyObjects && !heaviest.empty(); count++) {
      const Word object = heaviest.top().second;
      const Node node = live_.nodeOf(object);
      heaviest.pop();
      addPathTo(node);
      graph_.forEachEdge<EdgeNames::kLeftOut>(
          graph_.subject(object), [&](EdgeType, uint32_t, Word target) {
            const Node child = isStrong(target) ? live_.nodeOf(target) : kRoot;
            if (child != kRoot && tree_.parentOf(child) == node) consider(target, child);
          });
    }
  }

  // Call before addHeavy(). A sampled object can be heavy too, and it has to get its id here,
  // because the id tells in which interval it was made.
  void addSamples(const AllocationProfile& profile) {
    const auto sampled = findSampled(graph_.heap);
    std::unordered_map<uint32_t, uint32_t> callById;
    for (uint32_t at = 0; at < profile.calls.size(); at++) callById[profile.calls[at].id] = at;
    const auto endInterval = [&] {
      choice_.ticks.push_back({static_cast<double>(choice_.ticks.size()), choice_.nextId - 1});
    };
    const auto& intervals = profile.notes.intervals;
    size_t count = 0;
    endInterval();
    for (const AllocationProfile::Sample& sample : profile.samples) {
      while (choice_.ticks.size() <= intervals.size() &&
             sample.ordinal > intervals[choice_.ticks.size() - 1].lastOrdinal)
        endInterval();
      const auto found = sampled.find(sample.ordinal);
      if (found == sampled.end() || !isReached(found->second) || count++ >= kMaxSamples) continue;
      addPathTo(live_.nodeOf(found->second));
      Chosen& chosen = choice_.objects[live_.nodeOf(found->second)];
      chosen.call = callById.at(sample.callId);
      chosen.sampledBytes = sample.objectBytes;
    }
    while (choice_.ticks.size() < intervals.size() + 2) endInterval();
  }

  // A heavy value hangs from its key, but goes by the name of its WeakMap too.
  void addWeakMaps() {
    graph_.heap.forEach(Kind::kWeakMapTable, [&](Word table) {
      if (!isReached(table)) return;
      forEachPairIn(graph_.heap, table, [&](WeakPair pair) {
        const Node value = live_.nodeOf(pair.value());
        if (value == kRoot || tree_.bytesFrom(value) < kMinHeavyBytes ||
            !choice_.objects.contains(value))
          return;
        addPathTo(live_.nodeOf(table));
        choice_.objects[value].tableId = choice_.objects[live_.nodeOf(table)].id;
      });
    });
  }

  // lib finds a scope's variables in the source through a function that can see them. The path to
  // the scope of running code has no such function, so this adds one.
  void addViewers() {
    std::unordered_set<Word> unseen;
    for (const auto& [node, chosen] : choice_.objects) {
      Node outer = node;
      while (isOfKind(outer, Kind::kContext)) outer = tree_.parentOf(outer);
      if (outer != node && !isOfKind(outer, Kind::kFunction)) unseen.insert(chosen.object);
    }
    graph_.heap.forEach(Kind::kFunction, [&](Word function) {
      if (unseen.empty() || !isReached(function)) return;
      std::array<Word, 1 + kMaxScopesOut> way{function};
      for (size_t out = 1; out < way.size() && way[out - 1] != 0; out++) {
        way[out] = scopeAround(way[out - 1]);
        if (unseen.erase(way[out]) == 0) continue;
        for (const Word object : std::span(way).first(out)) addPathTo(live_.nodeOf(object));
      }
    });
  }

 private:
  [[nodiscard]] bool isOfKind(Node node, Kind kind) const {
    return node >= kFirstHeapNode && graph_.heap.is(live_.objectOf(node), kind);
  }

  // The scope around a function or around another scope, or 0.
  Word scopeAround(Word object) {
    Word scope = 0;
    graph_.forEachEdge<EdgeNames::kLeftOut>(
        graph_.subject(object), [&](EdgeType type, uint32_t, Word target) {
          if (scope == 0 && type == EdgeType::kInternal && graph_.heap.is(target, Kind::kContext))
            scope = target;
        });
    return scope;
  }

  [[nodiscard]] bool isReached(Word object) const {
    return live_.has(object) && tree_.rankOf(live_.nodeOf(object)) != PathRank::kUnreached;
  }

  void addPathTo(Node node) {
    for (; node >= kFirstHeapNode && !choice_.objects.contains(node); node = tree_.parentOf(node))
      choice_.objects[node] = {live_.objectOf(node), choice_.takeId(true)};
  }

  GraphView& graph_;
  const LiveSet& live_;
  const HolderTree& tree_;
  CensusChoice& choice_;
};

}  // namespace

CensusChoice::CensusChoice(GraphView& graph, const HolderTree& tree, const CensusOrder& order)
    : nextId(order.firstId) {
  Chooser chooser(graph, tree, *this);
  chooser.keepNamed(order.named);
  chooser.addSamples(order.profile);
  chooser.addHeavy(order.standsAlone()
                       ? std::max(kMinHeavyBytesAlone, tree.allBytes() / kMinHeavyOneIn)
                       : kMinHeavyBytes);
  chooser.addWeakMaps();
  if (order.standsAlone()) chooser.addViewers();
}

}  // namespace heapline::walker

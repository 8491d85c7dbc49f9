#include "core/analysis/leak_evidence.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/analysis/allocations.h"
#include "core/analysis/census_estimates.h"

namespace heapline {
namespace {

constexpr size_t kMaxHolders = 32;
constexpr size_t kMaxKeptClasses = 5;
constexpr int64_t kMinBytes = 1024;
// Holders that have not grown, and have many new objects all the same.
constexpr size_t kMaxTurningOver = 6;
constexpr uint64_t kMinTurnoverBytes = 16'384;

template <typename Map>
auto keyOfLargest(const Map& totals, typename Map::key_type none) {
  const auto largest =
      std::max_element(totals.begin(), totals.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  return largest == totals.end() ? none : largest->first;
}

bool isProgramObject(NodeType type) {
  return type == NodeType::kObject || type == NodeType::kClosure || type == NodeType::kSymbol ||
         type == NodeType::kRegExp;
}

class Gatherer {
 public:
  Gatherer(const Heap& before, const Heap& after, const EvidenceQuery& query, Progress& progress)
      : before_(before),
        after_(after),
        ownFolder_(query.ownFolder),
        samplingInterval_(query.growth.samplingInterval),
        match_(before, after),
        growth_(before, after, match_, query.growth, progress),
        itemOf_(after.graph.nodeCount(), kNone) {
    size_t turningOver = 0;
    for (const HolderGrowth& holder : growth_.holders()) {
      const bool isWanted =
          holder.bytesDelta >= kMinBytes
              ? tallies_.size() < kMaxHolders
              : holder.bornBytes >= kMinTurnoverBytes && turningOver++ < kMaxTurningOver;
      tallyOfHolder_.push_back(isWanted ? static_cast<uint32_t>(tallies_.size()) : kNone);
      if (isWanted) tallies_.emplace_back().holder = holder;
    }
  }

  std::vector<LeakEvidence> gather() {
    for (HolderTally& tally : tallies_)
      tally.evidence.itemsByInterval.resize(after_.timeline.size());
    countBorn();
    countDead();
    if (samplingInterval_ > 0) estimateFromSamples(after_, tallies_);
    std::vector<LeakEvidence> found;
    std::vector<uint32_t> positions;
    for (uint32_t at = 0; at < tallies_.size(); at++) {
      describe(at);
      // The hunt's own async functions keep whatever the program chains to their context.
      const LeakEvidence& evidence = tallies_[at].evidence;
      const bool isOwn = evidence.script.starts_with(ownFolder_) &&
                         std::ranges::none_of(evidence.stack, std::mem_fn(&Frame::isProgram));
      positions.push_back(isOwn ? kNone : static_cast<uint32_t>(found.size()));
      if (!isOwn) found.push_back(std::move(tallies_[at].evidence));
    }
    for (LeakEvidence& evidence : found) {
      if (evidence.sharesWith != kNone) evidence.sharesWith = positions[evidence.sharesWith];
    }
    return found;
  }

 private:
  // Positions in tallies_, or kNone.
  [[nodiscard]] uint32_t tallyOf(uint32_t holder) const {
    return holder == kNone ? kNone : tallyOfHolder_[holder];
  }
  [[nodiscard]] uint32_t tallyOfBorn(Node node) const {
    return tallyOf(growth_.holderOfBorn(node));
  }

  // Adds a node for the objects that were born (positive) or died (negative).
  static void count(HolderTally& tally, const HeapPaths& paths, Node node, double objects) {
    const HeapGraph& graph = paths.graph;
    const int64_t sign = std::llround(objects);
    const int64_t bytes = std::llround(objects * static_cast<double>(graph.nodeBytes[node]));
    if (graph.nodeType[node] == NodeType::kNative) tally.evidence.externalBytesDelta += bytes;
    if (isProgramObject(graph.nodeType[node])) tally.evidence.objectsDelta += sign;
    // Storage is shown as part of its object. A chain of it is not worth climbing.
    const bool isPart = isStorage(graph, node) && !isStorage(graph, paths.tree.parent[node]);
    KeptClass& kept =
        tally.classes[paths.heap.classes.nameOf(isPart ? paths.tree.parent[node] : node)];
    if (kept.count == 0 && graph.nodeType[node] == NodeType::kObject)
      kept.origin = paths.heap.scripts().originOf(node);
    kept.count += isPart ? 0 : sign;
    kept.bytes += bytes;
  }

  // Whether the node is the storage of an object that is in both heaps.
  static bool isStore(const HeapPaths& paths, const Column<Node>& other, Node node) {
    return paths.graph.nodeType[node] == NodeType::kArray &&
           other[paths.tree.parent[node]] != kNone;
  }

  void countBorn() {
    const HeapPaths paths = growth_.pathsAfter();
    const HeapGraph& graph = after_.graph;
    for (const Node node : paths.tree.order) {
      const uint32_t at = tallyOfBorn(node);
      if (at == kNone) continue;
      HolderTally& tally = tallies_[at];
      const HolderGrowth& holder = tally.holder;
      const uint64_t bytes = graph.nodeBytes[node];
      const bool isOwnStore = isStore(paths, match_.inBefore, node);
      // A buffer's contents are not sampled, but the buffer is.
      const bool isContents = graph.nodeType[node] == NodeType::kNative;
      const double births =
          isOwnStore
              ? 1
              : birthsOf(graph, isContents ? paths.tree.parent[node] : node, samplingInterval_);
      count(tally, paths, node, births);
      tally.evidence.bornBytes += std::llround(births * static_cast<double>(bytes));
      if (isOwnStore) {
        tally.evidence.storeBytesAfter += bytes;
        tally.evidence.largestStoreBytes = std::max(tally.evidence.largestStoreBytes, bytes);
      }
      if (const uint32_t call = callOf(graph, node); call != kNone)
        tally.bytesOfCall[call] += bytes;

      // Where the holder itself is new, the items are what it holds, not what leads to it.
      const Node parent = paths.tree.parent[node];
      // A census shows only a long chain's first links, and its samples stand for the others.
      const bool isLink =
          holder.isChain && (samplingInterval_ > 0 ? births > 0
                                                   : after_.classes.ofNode[node] ==
                                                         after_.classes.ofNode[holder.holder]);
      const bool startsAnew =
          itemOf_[parent] == kNone || (parent == holder.holder && !holder.isChain);
      if (node == holder.holder && !holder.isChain) {
        itemOf_[node] = graph.nodeType[node] == NodeType::kObject ? kNone : node;
      } else {
        itemOf_[node] = !isStorage(graph, node) && (startsAnew || isLink) ? node : itemOf_[parent];
      }
      const Node item = itemOf_[node];
      if (item == kNone || (samplingInterval_ > 0 && !isOnHeap(graph.nodeId[item]))) continue;
      if (item == node) {
        if (const auto interval = intervalOf(graph.ticks, graph.nodeId[node]);
            interval && isOnHeap(graph.nodeId[node])) {
          tally.evidence.itemsByInterval[*interval]++;
        }
        if (graph.nodeType[node] == NodeType::kClosure)
          tally.closuresOfKind[kindOfEntry(after_, node)]++;
        tally.firstOfItemClass.try_emplace(after_.classes.ofNode[node], node);
      }
      tally.bytesOfItemClass[after_.classes.ofNode[item]] += bytes;
      if (callOf(graph, item) != kNone) tally.bytesOfTracedItem[item] += bytes;
      if (samplingInterval_ > 0) noteSampledPart(paths, node, item, tally);
    }
  }

  void countDead() {
    const HeapPaths paths = growth_.pathsBefore();
    for (const Node node : paths.tree.order) {
      const uint32_t at = tallyOf(growth_.holderOfDead(node));
      if (at == kNone) continue;
      const bool isOwnStore = isStore(paths, match_.inAfter, node);
      if (samplingInterval_ > 0 && !isOwnStore) continue;
      count(tallies_[at], paths, node, -1);
      LeakEvidence& evidence = tallies_[at].evidence;
      evidence.diedBytes += before_.graph.nodeBytes[node];
      if (isOwnStore) evidence.storeBytesBefore += before_.graph.nodeBytes[node];
    }
  }

  // Up to the hunt's own frames.
  [[nodiscard]] Stack programStack(uint32_t call) const {
    Stack stack = stackOfCall(after_.graph, call);
    stack.erase(
        std::find_if(stack.begin(), stack.end(),
                     [&](const Frame& frame) { return frame.file.starts_with(ownFolder_); }),
        stack.end());
    return stack;
  }

  // The call that made most of the items' bytes. One that passes through the program is preferred,
  // even if it made only what hangs from them.
  [[nodiscard]] uint32_t chooseCall(const HolderTally& tally) const {
    std::map<uint32_t, uint64_t> ofItems;
    for (const auto& [item, bytes] : tally.bytesOfTracedItem)
      ofItems[callOf(after_.graph, item)] += bytes;
    for (const bool needsProgram : {true, false}) {
      for (auto totals : {ofItems, tally.bytesOfCall}) {
        std::erase_if(totals, [&](const auto& total) {
          const Stack stack = programStack(total.first);
          return needsProgram
                     ? std::none_of(stack.begin(), stack.end(), std::mem_fn(&Frame::isProgram))
                     : stack.empty();
        });
        if (!totals.empty()) return keyOfLargest(totals, kNone);
      }
    }
    return kNone;
  }

  // The heaviest of the items that the call made.
  [[nodiscard]] std::optional<Specimen> findSpecimen(const HolderTally& tally,
                                                     uint32_t call) const {
    auto items = tally.bytesOfTracedItem;
    std::erase_if(items,
                  [&](const auto& item) { return callOf(after_.graph, item.first) != call; });
    // Stacks are recorded at the window's end, when many closures that will soon go are still
    // there.
    const uint64_t commonest = keyOfLargest(tally.closuresOfKind, 0);
    std::erase_if(items, [&](const auto& one) {
      return after_.graph.nodeType[one.first] == NodeType::kClosure &&
             kindOfEntry(after_, one.first) != commonest;
    });
    const Node item =
        items.empty() ? findFoldedItem(after_.graph, tally, call) : keyOfLargest(items, kNone);
    return item == kNone ? std::nullopt : std::optional(describeSpecimen(after_, item));
  }

  // The holder to which most of this one's new entries were charged, if that is another.
  [[nodiscard]] uint32_t findSharer(uint32_t at) const {
    const HeapGraph& graph = after_.graph;
    const Node holder = tallies_[at].holder.holder;
    const Node table = graph.internalTarget(holder, "table");
    std::map<uint32_t, uint64_t> entries;
    uint64_t total = 0;
    for (const Edge edge : graph.edges(table == kNone ? holder : table)) {
      const Node target = graph.edgeTarget[edge];
      if (itemOf_[target] != target || graph.edgeType[edge] == EdgeType::kWeak) continue;
      total++;
      // Two leaks can well share a string, such as a request's id.
      if (tallyOfBorn(target) != at && !isText(graph.nodeType[target]))
        entries[tallyOfBorn(target)]++;
    }
    const uint32_t other = keyOfLargest(entries, kNone);
    return other != kNone && entries[other] * 5 >= total * 2 ? other : kNone;
  }

  void describe(uint32_t at) {
    const HeapPaths paths = growth_.pathsAfter();
    HolderTally& tally = tallies_[at];
    const HolderGrowth& holder = tally.holder;
    LeakEvidence& evidence = tally.evidence;
    evidence.key = holder.key;
    evidence.holder = nameHolder(paths, holder.holder, holder.isOneOfMany);
    // A chain's head is one of the leaked objects, and says nothing about whose chain it is.
    evidence.script =
        scriptOfHolder(paths, holder.isChain ? paths.tree.parent[holder.holder] : holder.holder);
    evidence.holderId = after_.graph.nodeId[holder.holder];
    evidence.parentId = after_.graph.nodeId[paths.ownerOf(paths.tree.parent[holder.holder])];
    evidence.isChain = holder.isChain;
    evidence.isInternal = holder.isInternal;
    evidence.isNew = match_.inBefore[holder.holder] == kNone;
    evidence.bytesDelta = holder.bytesDelta;
    if (samplingInterval_ == 0) evidence.countDelta = holder.countDelta;
    const ClassId itemClass = keyOfLargest(tally.bytesOfItemClass, kNone);
    const auto example = tally.firstOfItemClass.find(itemClass);
    evidence.path = foldedPath(
        paths, example == tally.firstOfItemClass.end() ? holder.example : example->second);
    if (itemClass != kNone) evidence.itemClass = after_.classes.classes[itemClass].name;
    const uint32_t call = chooseCall(tally);
    evidence.stack = programStack(call);
    evidence.specimen = findSpecimen(tally, call);
    if (holder.bytesDelta > 0)
      evidence.heavyLinks = describeContents(paths, holder.holder).heavyLinks;
    evidence.sharesWith = findSharer(at);
    for (const auto& [name, kept] : tally.classes) {
      if (kept.bytes > 0)
        evidence.kept.push_back({std::string(name), kept.count, kept.bytes, kept.origin});
    }
    std::stable_sort(evidence.kept.begin(), evidence.kept.end(),
                     [](const KeptClass& a, const KeptClass& b) { return a.bytes > b.bytes; });
    if (evidence.kept.size() > kMaxKeptClasses) evidence.kept.resize(kMaxKeptClasses);
  }

  const Heap& before_;
  const Heap& after_;
  std::string_view ownFolder_;
  double samplingInterval_;
  IdMatch match_;
  Growth growth_;
  Column<Node> itemOf_;  // For a new node: the item that it hangs from.
  std::vector<HolderTally> tallies_;
  std::vector<uint32_t> tallyOfHolder_;
};

}  // namespace

std::vector<LeakEvidence> gatherLeakEvidence(const Heap& before, const Heap& after,
                                             const EvidenceQuery& query, Progress& progress) {
  return Gatherer(before, after, query, progress).gather();
}

}  // namespace heapline

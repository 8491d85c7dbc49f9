#include "core/analysis/growth/leak_evidence.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/growth/census_estimates.h"

namespace heapline {
namespace {

constexpr size_t kMaxGrown = 32;
constexpr int64_t kMinChangeBytes = 1024;
// Holders that have not grown, and have many new objects all the same.
constexpr size_t kMaxTurningOver = 6;
constexpr uint64_t kMinTurnoverBytes = 16'384;
constexpr size_t kMaxShrunk = 8;

class Gatherer {
 public:
  Gatherer(const Heap& before, const Heap& after, const EvidenceQuery& query, Progress& progress)
      : before_(before),
        after_(after),
        ownFolder_(query.ownFolder),
        samplingInterval_(query.growth.samplingInterval),
        match_(before, after),
        growth_(before, after, match_, query.growth, progress),
        items_(growth_.pathsAfter(), query.ownFolder, samplingInterval_) {
    const std::vector<HolderGrowth>& holders = growth_.holders();
    size_t turningOver = 0;
    for (const HolderGrowth& holder : holders) {
      const bool hasShrunkMost = holder.bytesDelta <= -kMinChangeBytes &&
                                 tallyOfHolder_.size() + kMaxShrunk >= holders.size();
      const bool isWanted = holder.bytesDelta >= kMinChangeBytes
                                ? tallies_.size() < kMaxGrown
                                : hasShrunkMost || (holder.bornBytes >= kMinTurnoverBytes &&
                                                    turningOver++ < kMaxTurningOver);
      tallyOfHolder_.push_back(isWanted ? static_cast<uint32_t>(tallies_.size()) : kNone);
      if (isWanted) tallies_.emplace_back().holder = holder;
    }
  }

  std::vector<LeakEvidence> gather(const Progress& progress) {
    for (HolderTally& tally : tallies_)
      tally.evidence.itemsByInterval.resize(after_.timeline.size());
    countBorn();
    countDead();
    if (samplingInterval_ > 0) estimateFromSamples(after_, tallies_);
    for (HolderTally& tally : tallies_) items_.describe(tally);
    items_.tryLargest(
        tallies_, [&](Node node) { return tallyOfBorn(node); }, progress);
    std::vector<LeakEvidence> found;
    std::vector<uint32_t> positions;
    for (HolderTally& tally : tallies_) {
      tally.evidence.isNew = match_.inBefore[tally.holder.holder] == kNone;
      // The hunt's own async functions keep whatever the program chains to their context.
      const LeakEvidence& evidence = tally.evidence;
      const bool isOwn = evidence.script.starts_with(ownFolder_) &&
                         std::ranges::none_of(evidence.stack, std::mem_fn(&Frame::isProgram));
      positions.push_back(isOwn ? kNone : static_cast<uint32_t>(found.size()));
      if (!isOwn) found.push_back(std::move(tally.evidence));
    }
    for (LeakEvidence& evidence : found) {
      for (uint32_t& at : evidence.sharesWith) at = at == kNone ? kNone : positions[at];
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
      const uint64_t bytes = graph.nodeBytes[node];
      const bool isOwnStore = isStore(paths, match_.inBefore, node);
      const double births = isOwnStore ? 1 : items_.birthsAt(node);
      if (!isOwnStore) items_.countClasses(node, tally);
      tally.evidence.bornBytes += std::llround(births * static_cast<double>(bytes));
      if (isOwnStore) {
        tally.countClass(paths, node, 1);
        tally.evidence.storeBytesAfter += bytes;
        tally.evidence.largestStoreBytes = std::max(tally.evidence.largestStoreBytes, bytes);
      }
      items_.add(node, tally);
    }
  }

  void countDead() {
    const HeapPaths paths = growth_.pathsBefore();
    for (const Node node : paths.tree.order) {
      const uint32_t at = tallyOf(growth_.holderOfDead(node));
      if (at == kNone) continue;
      const bool isOwnStore = isStore(paths, match_.inAfter, node);
      if (samplingInterval_ > 0 && !isOwnStore) continue;
      tallies_[at].countClass(paths, node, -1);
      LeakEvidence& evidence = tallies_[at].evidence;
      if (isOwnStore) evidence.storeBytesBefore += before_.graph.nodeBytes[node];
    }
  }

  const Heap& before_;
  const Heap& after_;
  std::string_view ownFolder_;
  double samplingInterval_;
  IdMatch match_;
  Growth growth_;
  Items items_;
  std::vector<HolderTally> tallies_;
  std::vector<uint32_t> tallyOfHolder_;
};

}  // namespace

std::vector<LeakEvidence> gatherLeakEvidence(const Heap& before, const Heap& after,
                                             const EvidenceQuery& query, Progress& progress) {
  return Gatherer(before, after, query, progress).gather(progress);
}

}  // namespace heapline

#include "core/analysis/growth/holding_evidence.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/growth/census_estimates.h"

namespace heapline {
namespace {

// A pool or a set of connections has a few members more or fewer from one moment to the next.
constexpr double kMaxCountDrift = 1.1;
constexpr int64_t kMinorShareOneIn = 3;

// By place: the object from which the most hangs.
std::vector<Node> findHeaviest(const HeapPaths& paths, const Holdings& holdings) {
  const Weights& weights = holdings.piles.weights;
  std::vector<Node> heaviest;
  heaviest.reserve(holdings.places.all.size());
  for (const Place& place : holdings.places.all) heaviest.push_back(place.first);
  for (const Node node : paths.tree.order) {
    Node& known = heaviest[holdings.places.ofNode[node]];
    if (weights.below(node) > weights.below(known)) known = node;
  }
  return heaviest;
}

// Follows the growth down from the top, for as long as it is the same objects that have become
// heavier. Where there are more objects than before, their container is the holder.
PlaceId findGrowingPlace(const Holdings& holdings, const std::vector<HoldingPart>& parts,
                         const std::vector<Node>& heaviest, PlaceId top,
                         const GrownHolding& grown) {
  const auto earlier = [&](PlaceId place) {
    const auto found = std::ranges::find(grown.earlierParts, parts[place].key, &HoldingPart::key);
    return found == grown.earlierParts.end() ? nullptr : &*found;
  };
  const auto growth = [&](PlaceId place) {
    const HoldingPart* before = earlier(place);
    return static_cast<int64_t>(parts[place].bytes - (before == nullptr ? 0 : before->bytes));
  };
  // A place that is new counts as having had one object. So a single new object, such as Node's
  // list for timers of some delay, is not taken for a rise in their number.
  const auto earlierCount = [&](PlaceId place) {
    return earlier(place) == nullptr ? 1.0 : static_cast<double>(earlier(place)->count);
  };
  // Even where the number of objects has risen, the growth is that of one object if all the others
  // together weigh less than a third of it.
  const auto isOneObjectsGrowth = [&](PlaceId place) {
    const auto ofOthers =
        static_cast<int64_t>(parts[place].bytes - holdings.piles.weights.below(heaviest[place]));
    return !holdings.places.all[place].isChain && ofOthers * kMinorShareOneIn < growth(place);
  };
  PlaceId at = top;
  // A place comes after its parent.
  for (PlaceId next = top + 1;
       next < holdings.places.all.size() && (grown.wasEmpty || earlier(at) != nullptr); next++) {
    const Place& place = holdings.places.all[next];
    if (place.parent == at && !holdings.isTop(next) &&
        growth(next) * 2 > std::max<int64_t>(0, growth(at)) &&
        (static_cast<double>(place.count) <= kMaxCountDrift * earlierCount(next) ||
         isOneObjectsGrowth(next)))
      at = next;
  }
  return at;
}

class Explainer {
 public:
  Explainer(const HeapPaths& paths, const HoldingQuery& query, const Progress& progress)
      : paths_(paths),
        holdings_(paths, query.samplingInterval, progress),
        heaviest_(findHeaviest(paths, holdings_)),
        items_(paths, query.ownFolder, query.samplingInterval),
        canCountClasses_(!paths.graph.isCensus() || query.samplingInterval > 0),
        parts_(holdings_.partOfPlace),
        tallyOfHolding_(holdings_.all.size(), kNone),
        tallyOfPile_(holdings_.piles.all.size(), kNone) {
    for (const GrownHolding& grown : query.grown) {
      const uint32_t holding = positionOf(grown.key);
      tallyOfHolding_.at(holding) = static_cast<uint32_t>(tallies_.size());
      for (const uint64_t key : grown.memberKeys)
        addMember(holdings_.all.at(positionOf(key)), holding);
      places_.push_back(
          findGrowingPlace(holdings_, parts_, heaviest_, holdings_.all[holding].top, grown));
      itemBytes_.push_back(grown.grownBytes - grown.storeBytes);
      HolderTally& tally = tallies_.emplace_back();
      tally.holder = {
          .key = grown.key, .holder = heaviest_[places_.back()], .bytesDelta = grown.grownBytes};
      tally.evidence.itemsByInterval.resize(paths.heap.timeline.size());
    }
  }

  std::vector<LeakEvidence> explain(const Progress& progress) {
    chooseHolders();
    countItems();
    for (HolderTally& tally : tallies_) {
      scaleClasses(tally, itemBytes_[&tally - tallies_.data()]);
      if (paths_.graph.isCensus()) preferLinks(paths_.heap, tally);
      items_.describe(tally);
    }
    items_.tryLargest(
        tallies_, [&](Node node) { return tallyOf(node); }, progress);
    std::vector<LeakEvidence> found;
    found.reserve(tallies_.size());
    for (HolderTally& tally : tallies_) found.push_back(std::move(tally.evidence));
    return found;
  }

 private:
  [[nodiscard]] uint32_t positionOf(uint64_t key) const {
    return static_cast<uint32_t>(std::ranges::find(holdings_.all, key, &Holding::key) -
                                 holdings_.all.begin());
  }

  // Counts a holding, and the piles on the way to it, as part of the one that it is within.
  void addMember(const Holding& member, uint32_t container) {
    const PlaceId top = holdings_.all[container].top;
    for (PlaceId place = member.top; place != 0 && place != top;) {
      if (const uint32_t pile = holdings_.piles.ofPlace[place]; pile != kNone)
        tallyOfPile_[pile] = tallyOfHolding_[container];
      if (holdings_.isTop(place) && holdings_.ofPlace(place) == container) break;
      place = holdings_.places.all[place].parent;
      parts_[place].bytes += member.bytes;
    }
  }

  [[nodiscard]] uint32_t tallyOf(Node node) const {
    const PlaceId place = holdings_.places.ofNode[node];
    const uint32_t holding = holdings_.ofPlace(place);
    if (holding != kNone && tallyOfHolding_[holding] != kNone) return tallyOfHolding_[holding];
    const uint32_t pile = holdings_.piles.ofPlace[place];
    return pile == kNone ? kNone : tallyOfPile_[pile];
  }

  [[nodiscard]] bool isInGrowingPlace(Node node) const {
    return holdings_.places.ofNode[node] == places_[tallyOf(node)];
  }

  // Then the other objects in the holder's place, such as Node's lists for timers of other delays,
  // say nothing about what it keeps.
  [[nodiscard]] bool dwarfsItsPlace(uint32_t tally) const {
    const Node holder = tallies_[tally].holder.holder;
    const uint64_t bytes = parts_[places_[tally]].bytes;
    return holder == heaviest_[places_[tally]] &&
           holdings_.piles.weights.below(holder) >= bytes - bytes / kMinorShareOneIn;
  }

  void chooseHolders() {
    const Weights& weights = holdings_.piles.weights;
    for (size_t at = 0; at < tallies_.size(); at++) {
      HolderGrowth& holder = tallies_[at].holder;
      const Holder found = findHolder(paths_, weights, holder.holder, false);
      holder.example = weights.heaviestChild(holder.holder) == kNone
                           ? holder.holder
                           : weights.heaviestChild(holder.holder);
      holder.holder = found.node;
      holder.isChain = found.isChain;
      holder.farLink = found.farLink;
      holder.isOneOfMany = !found.isChain && holdings_.places.all[places_[at]].count > 1;
    }
  }

  void countItems() {
    std::vector<bool> isHeld(paths_.graph.nodeCount());
    for (const Node node : paths_.tree.order) {
      if (tallyOf(node) == kNone) continue;
      HolderTally& tally = tallies_[tallyOf(node)];
      const Node parent = paths_.tree.parent[node];
      const bool isOwn =
          !tally.holder.isChain && isInGrowingPlace(node) &&
          (node == tally.holder.holder || isHeld[parent] || !dwarfsItsPlace(tallyOf(node)));
      isHeld[node] =
          isOwn || tally.holder.isChain || (isHeld[parent] && tallyOf(parent) == tallyOf(node));
      const bool isValue = isText(paths_.graph.nodeType[node]);
      if (!isHeld[node] || (isOwn && !isValue && !isStorage(paths_.graph, node))) continue;
      items_.add(node, tally);
      if (!isOwn && canCountClasses_) items_.countClasses(node, tally);
    }
  }

  static void scaleClasses(HolderTally& tally, int64_t grownBytes) {
    int64_t all = 0;
    for (const auto& [name, kept] : tally.classes) all += kept.bytes;
    const double scale =
        static_cast<double>(grownBytes) / static_cast<double>(std::max<int64_t>(1, all));
    for (auto& [name, kept] : tally.classes) {
      kept.count = std::llround(static_cast<double>(kept.count) * scale);
      kept.bytes = std::llround(static_cast<double>(kept.bytes) * scale);
    }
  }

  const HeapPaths& paths_;
  const Holdings holdings_;
  const std::vector<Node> heaviest_;  // By place. It stands for all the objects there.
  Items items_;
  bool canCountClasses_;            // Without samples, a census shows only what is large.
  std::vector<HoldingPart> parts_;  // By place, with the bytes of members.
  std::vector<uint32_t> tallyOfHolding_;
  std::vector<uint32_t> tallyOfPile_;  // Only for members.
  std::vector<HolderTally> tallies_;
  std::vector<PlaceId> places_;     // By tally: where it grew.
  std::vector<int64_t> itemBytes_;  // By tally: by how much its items grew.
};

}  // namespace

std::vector<LeakEvidence> gatherHoldingEvidence(const HeapPaths& paths, const HoldingQuery& query,
                                                const Progress& progress) {
  return Explainer(paths, query, progress).explain(progress);
}

}  // namespace heapline

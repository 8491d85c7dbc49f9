#include "core/analysis/growth/diff.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/analysis/classes/object_shapes.h"
#include "core/analysis/growth/growth.h"
#include "core/analysis/holders/freed_holders.h"
#include "core/analysis/holders/holder_name.h"
#include "core/analysis/holders/piles.h"

namespace heapline {
namespace {

constexpr size_t kMaxHolders = 50;
constexpr size_t kMaxCandidates = 200;
constexpr size_t kMaxSurvivorPaths = 100;

template <typename Delta>
void sortByBytes(std::vector<Delta>& deltas) {
  std::erase_if(deltas,
                [](const Delta& delta) { return delta.countDelta == 0 && delta.bytesDelta == 0; });
  std::stable_sort(deltas.begin(), deltas.end(),
                   [](const Delta& a, const Delta& b) { return a.bytesDelta > b.bytesDelta; });
}

// Keeps the greatest changes, up or down.
void keepGreatest(std::vector<HolderDelta>& deltas) {
  std::stable_sort(deltas.begin(), deltas.end(), [](const HolderDelta& a, const HolderDelta& b) {
    return std::abs(a.bytesDelta) > std::abs(b.bytesDelta);
  });
  if (deltas.size() > kMaxHolders) deltas.resize(kMaxHolders);
  sortByBytes(deltas);
}

// Plain objects are named by their shapes, and which shapes get a name depends on the heap. So the
// objects of both heaps are named by the later one's shapes.
std::vector<ClassDelta> diffClasses(const Heap& before, const Heap& after,
                                    const Progress& progress) {
  std::map<std::string_view, ClassDelta> byName;
  const auto add = [&](const Heap& heap, int64_t sign, const ObjectShapes* shapes) {
    std::vector<ClassDelta*> ofClass;
    for (const auto& named : heap.classes.classes) ofClass.push_back(&byName[named.name]);
    std::vector<ClassDelta*> ofShape;
    for (const ObjectShape& shape : after.classes.shapes) ofShape.push_back(&byName[shape.name]);
    ClassDelta* const plain = &byName["Object"];
    size_t member = 0;
    for (const Node node : heap.graph.nodes()) {
      ClassDelta* delta = ofClass[heap.classes.ofNode[node]];
      if (shapes != nullptr && member < shapes->members.size() &&
          shapes->members[member].node == node) {
        const uint32_t shape = shapes->members[member++].shape;
        delta = shape == kNone ? plain : ofShape[shape];
      }
      if (heap.shallowBytes[node] == 0) continue;
      delta->countDelta += sign;
      delta->bytesDelta += sign * static_cast<int64_t>(heap.shallowBytes[node]);
    }
  };
  const ObjectShapes earlier = applyObjectShapes(before.graph, after.classes.shapes, progress);
  add(before, -1, &earlier);
  add(after, 1, nullptr);
  std::vector<ClassDelta> deltas;
  deltas.reserve(byName.size());
  for (const auto& [name, delta] : byName)
    deltas.push_back({std::string(name), delta.countDelta, delta.bytesDelta});
  sortByBytes(deltas);
  return deltas;
}

std::vector<HolderDelta> diffHoldersById(const Heap& before, const Heap& after,
                                         const IdMatch& match, Progress& progress) {
  const Growth growth(before, after, match, {}, progress);
  const HeapPaths paths = growth.pathsAfter();
  std::vector<HolderDelta> deltas;
  const std::vector<FreedHolder> freed = findFreedHolders(growth, match);
  for (size_t at = 0; at < freed.size(); at++) {
    const HolderGrowth& grown = growth.holders()[at];
    if (grown.isInternal || grown.holder == kRoot) continue;
    if (const auto [holder, example, isOneOfMany] = freed[at]; holder != kNone) {
      const HeapPaths earlier = growth.pathsBefore();
      deltas.push_back({holder, nameHolder(earlier, holder, isOneOfMany), grown.countDelta,
                        grown.bytesDelta, foldedPath(earlier, example), true});
      continue;
    }
    deltas.push_back({grown.holder, nameHolder(paths, grown.holder, grown.isOneOfMany),
                      grown.countDelta, grown.bytesDelta, foldedPath(paths, grown.example)});
  }
  keepGreatest(deltas);
  return deltas;
}

// The object that the node's path leads to in the other heap, or kNone.
Node retrace(const HeapPaths& paths, Node node, const HeapGraph& other) {
  Node at = kRoot;
  for (const Node step : paths.tree.pathTo(node)) {
    const std::string_view link = paths.graph.edgeText(paths.tree.via[step]);
    Node next = kNone;
    for (const Edge edge : other.edges(at)) {
      const Node target = other.edgeTarget[edge];
      if (other.edgeText(edge) != link || other.name(target) != paths.graph.name(step)) continue;
      next = target;
      break;
    }
    if (next == kNone) return kNone;
    at = next;
  }
  return at;
}

std::vector<HolderDelta> diffHoldersByPath(const Heap& before, const Heap& after,
                                           Progress& progress) {
  const std::array<HeapPaths, 2> paths{HeapPaths(before, before.readablePaths(progress)),
                                       HeapPaths(after, after.readablePaths(progress))};
  progress.report("comparing", 0);
  const std::array<Places, 2> places{Places(paths[0], progress), Places(paths[1], progress)};
  std::unordered_set<uint64_t> keysWithSeveral;
  for (const Places& side : places) {
    for (const Place& place : side.all) {
      if (place.count > 1) keysWithSeveral.insert(place.key);
    }
  }
  const std::array<Piles, 2> piles{Piles(paths[0], places[0], keysWithSeveral),
                                   Piles(paths[1], places[1], keysWithSeveral)};

  struct Change {
    size_t side = 0;  // 1 if the later heap has the pile, and otherwise 0.
    Node top = kRoot;
    int64_t count = 0;
    int64_t bytes = 0;
  };
  std::map<uint64_t, Change> byKey;
  for (size_t side = 0; side < piles.size(); side++) {
    const int64_t sign = side == 0 ? -1 : 1;
    for (const Pile& pile : piles[side].all) {
      Change& change = byKey[pile.key];
      change = {side, pile.top, change.count + sign * static_cast<int64_t>(pile.count),
                change.bytes + sign * static_cast<int64_t>(pile.bytes)};
    }
  }
  const auto greatest = [&] {
    std::vector<Change*> changes;
    for (auto& entry : byKey) {
      if (entry.second.bytes != 0) changes.push_back(&entry.second);
    }
    std::ranges::stable_sort(changes, std::greater(),
                             [](const Change* change) { return std::abs(change->bytes); });
    changes.resize(std::min(changes.size(), kMaxCandidates));
    return changes;
  };
  // Of two paths of one length, each heap may have chosen another. So a pile has not gone if its
  // path still leads to the top of one.
  for (Change* gone : greatest()) {
    progress.throwIfCancelled();
    const Node top = gone->side == 0 ? retrace(paths[0], gone->top, after.graph) : kNone;
    const uint32_t pile = top == kNone ? kNone : piles[1].ofPlace[places[1].ofNode[top]];
    if (pile == kNone || piles[1].all[pile].top != top) continue;
    Change& same = byKey.at(piles[1].all[pile].key);
    same.count += std::exchange(gone->count, 0);
    same.bytes += std::exchange(gone->bytes, 0);
  }
  std::vector<Change> changes;
  for (const Change* change : greatest()) changes.push_back(*change);
  std::stable_partition(changes.begin(), changes.end(),
                        [](const Change& change) { return change.side == 1; });

  // Another deploy can reach the same variable by another way, so a pile that is only in the
  // earlier heap joins the one that has the same name.
  std::vector<HolderDelta> deltas;
  std::map<HolderName, size_t> byName;
  std::map<std::pair<Node, uint64_t>, size_t> bySlot;
  for (const Change& change : changes) {
    progress.throwIfCancelled();
    const HeapPaths& side = paths[change.side];
    const Weights& weights = piles[change.side].weights;
    const Holder holder = findHolder(side, weights, change.top, false);
    const Node node = side.ownerOf(holder.node);
    HolderName name =
        nameHolder(side, isStorage(side.graph, change.top) ? change.top : node, false);
    size_t at = deltas.size();
    if (change.side == 1 && holder.isChain) {
      const Slot slot = slotOf(side, holder.node);
      at = bySlot.try_emplace({slot.owner, slot.field}, at).first->second;
    }
    const size_t namesake = byName.try_emplace(name, at).first->second;
    if (change.side == 0) at = namesake;
    if (at == deltas.size())
      deltas.push_back({node, std::move(name), 0, 0, foldedPath(side, node), change.side == 0});
    deltas[at].countDelta += change.count;
    deltas[at].bytesDelta += change.bytes;
  }
  keepGreatest(deltas);
  return deltas;
}

std::vector<SurvivingClass> findSurvivors(const IdMatch& first, const Heap& final,
                                          const IdMatch& second, Progress& progress) {
  const HeapPaths paths(final, final.readablePaths(progress));
  const Places places(paths, progress);
  struct Tally {
    SurvivingClass row;
    Node example = kNone;  // From the place that has most of the class.
    uint64_t most = 0;
  };
  std::map<std::string_view, Tally> byName;
  std::unordered_map<uint64_t, uint64_t> perPlace;
  for (const Node node : final.graph.nodes()) {
    const Node middle = second.inBefore[node];
    if (middle == kNone || first.inBefore[middle] != kNone || final.shallowBytes[node] == 0)
      continue;
    Tally& tally = byName[final.classes.nameOf(node)];
    tally.row.count++;
    tally.row.bytes += final.shallowBytes[node];
    const uint64_t there = ++perPlace[mixHashes(places.ofNode[node], final.classes.ofNode[node])];
    if (there > tally.most) {
      tally.most = there;
      tally.example = node;
    }
  }
  std::vector<Tally> tallies;
  for (auto& [name, tally] : byName) {
    tally.row.name = name;
    tallies.push_back(std::move(tally));
  }
  // V8's code and feedback come last, since they grow in any program that is warming up.
  std::ranges::stable_sort(tallies, std::greater(), [&](const Tally& tally) {
    return std::pair(paths.tree.rank[tally.example] != PathRank::kInternal, tally.row.bytes);
  });
  std::vector<SurvivingClass> rows;
  for (Tally& tally : tallies) {
    if (rows.size() < kMaxSurvivorPaths) tally.row.path = foldedPath(paths, tally.example);
    rows.push_back(std::move(tally.row));
  }
  return rows;
}

}  // namespace

HeapDiff diffHeaps(const Heap& before, const Heap& after, const Heap* final, Progress& progress) {
  const IdMatch match(before, after);
  HeapDiff result;
  const IdSummary idsAfter(after);
  result.isById = shareIds(IdSummary(before), idsAfter);
  if (final != nullptr) {
    const IdMatch later(after, *final);
    if (!result.isById || !shareIds(idsAfter, IdSummary(*final))) {
      throw Error("IDS_NOT_SHARED",
                  std::string("Comparing three heaps needs object ids that they share, but the ") +
                      (result.isById ? "second and third" : "first and second") +
                      " do not. Take all three in one process with writeSnapshot({ keepIds: true "
                      "}), or compare two.");
    }
    result.survivors = findSurvivors(match, *final, later, progress);
  }
  result.classes = diffClasses(before, after, progress);
  result.holders = result.isById ? diffHoldersById(before, after, match, progress)
                                 : diffHoldersByPath(before, after, progress);
  return result;
}

}  // namespace heapline

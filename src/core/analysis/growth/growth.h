// What each holder gained between two heaps that share ids. The hunt and `diff` both stand on it.
//
// Each object that was born or died is charged to a Slot (holders.h) of the nearest object on its
// path that is in both heaps. What counts is the net: a full cache has as many deaths as births,
// and an array that only gains small integers has no new object but its storage.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/growth/id_match.h"
#include "core/analysis/holders/holders.h"
#include "core/analysis/paths/places.h"

namespace heapline {

struct HolderGrowth {
  uint64_t key = 0;      // The same for this holder in a later comparison, unless its path changes.
  Node holder = kRoot;   // In `after`, as are all nodes here.
  Node example = kRoot;  // One of the objects gained.
  bool isChain = false;
  bool isOneOfMany = false;
  bool isInternal = false;  // Only V8's own structures lead to it.
  Node farLink = kNone;     // As in Holder.
  int64_t countDelta = 0;
  int64_t bytesDelta = 0;
  int64_t externalBytesDelta = 0;  // The part of that outside V8's heap.
  uint64_t bornBytes = 0;
};

struct GrowthOptions {
  ObjectId start = 0;  // An object for paths to begin at.
  // For two censuses: the mean distance in bytes between the later one's samples. Otherwise 0.
  double samplingInterval = 0;
};

// How many new objects a node of the later heap stands for: 1 in a snapshot. In a census, a sample
// stands for many. A node without a stack stands for none there, because the nodes for totals get
// new ids in every census, whether or not anything was born.
double birthsOf(const HeapGraph& graph, Node node, double samplingInterval);

// The bytes that a census has noted on an object under one of the names in heap_graph.h, or 0.
uint64_t censusFigure(const HeapGraph& graph, Node node, std::string_view name);

// The part of the node's bytes that is outside V8's heap.
uint64_t externalBytesOf(const HeapGraph& graph, Node node);

class Growth {
 public:
  // O(edges).
  Growth(const Heap& before, const Heap& after, const IdMatch& match, const GrowthOptions& options,
         Progress& progress);

  // By net bytes, largest first.
  [[nodiscard]] const std::vector<HolderGrowth>& holders() const { return holders_; }
  [[nodiscard]] HeapPaths pathsBefore() const { return {before_, treeBefore_}; }
  [[nodiscard]] HeapPaths pathsAfter() const { return {after_, treeAfter_}; }
  // Positions in holders(), or kNone for a node that is in both heaps or is charged to none.
  [[nodiscard]] uint32_t holderOfBorn(Node node) const { return holderOfGroup(groupOfBorn_[node]); }
  [[nodiscard]] uint32_t holderOfDead(Node node) const { return holderOfGroup(groupOfDead_[node]); }

 private:
  struct Group;
  class Groups;

  [[nodiscard]] uint32_t holderOfGroup(uint32_t group) const {
    return group == kNone ? kNone : holderOfGroup_[group];
  }
  void chargeBorn(const IdMatch& match, const GrowthOptions& options, const Weights& weights,
                  Groups& slots);
  void chargeDead(const IdMatch& match, Groups& slots);
  [[nodiscard]] HolderGrowth holderOf(const Group& group, const Places& places,
                                      const Weights& weights) const;
  void resolve(const std::vector<Group>& groups, const Places& places, const Weights& weights,
               const Progress& progress);

  const Heap& before_;
  const Heap& after_;
  std::vector<bool> isFull_;  // By node of `after`.
  PathTree treeBefore_;
  PathTree treeAfter_;
  Column<uint32_t> groupOfBorn_;
  Column<uint32_t> groupOfDead_;
  std::vector<uint32_t> holderOfGroup_;
  std::vector<HolderGrowth> holders_;
};

}  // namespace heapline

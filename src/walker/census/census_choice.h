// Chooses the objects that a census shows, and gives each its id.
#pragma once

#include <map>

#include "walker/census/census_order.h"
#include "walker/census/holder_tree.h"

namespace heapline::walker {

struct Chosen {
  Word object = 0;
  ObjectId id = 0;
  bool isNew = true;          // No earlier census gave it that id.
  uint32_t call = kNone;      // For a sampled object: a position in the profile's calls.
  uint64_t sampledBytes = 0;  // For a sampled object: the size of the allocation.
  ObjectId tableId = 0;       // For a WeakMap's heavy value.
};

struct CensusChoice {
  CensusChoice(GraphView& graph, const HolderTree& tree, const CensusOrder& order);

  // Odd for a real object, as in V8. Even for a node that the census makes up, such as a total.
  ObjectId takeId(bool isObject) { return (nextId += 2) - (isObject ? 1 : 2); }

  std::map<Node, Chosen> objects;  // With all their ancestors.
  // As in a timeline, the ids of samples and of the paths to them tell when they were made.
  std::vector<Tick> ticks;
  ObjectId nextId;
};

}  // namespace heapline::walker

// What is counted for one holder on the way to its LeakEvidence.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "core/analysis/growth/leak_evidence.h"

namespace heapline {

struct HolderTally {
  // Adds the node to its class's figures, as `objects` objects: positive for births, and negative
  // for deaths.
  void countClass(const HeapPaths& paths, Node node, double objects) {
    countClass(paths, node, objects, objects * static_cast<double>(paths.graph.nodeBytes[node]));
  }
  void countClass(const HeapPaths& paths, Node node, double objects, double allBytes);

  HolderGrowth holder;
  LeakEvidence evidence;
  std::map<std::string, KeptClass> classes;
  std::map<Node, uint64_t> bytesOfTracedItem;   // With what hangs from it.
  std::map<uint64_t, uint64_t> closuresOfKind;  // The items that are closures, by kindOfEntry().
  std::map<uint32_t, uint64_t> bytesOfCall;  // Of all that was born, in case no item has a stack.
  std::map<ClassId, uint64_t> bytesOfItemClass;
  std::unordered_map<ClassId, Node> firstOfItemClass;

  // Only in a census, for each item that it shows.
  std::map<Node, uint64_t> bytesOfItem;
  std::map<Node, uint64_t> internalBytesOfItem;  // Of the code and hidden classes that it keeps.
  std::map<Node, uint32_t> callOfPart;           // The call that made an object that it refers to.
};

// Groups the objects that holders have gained into items, which are a container's entries or a
// chain's links. From the items it tells what each holder keeps, and which stack made that.
class Items {
 public:
  // `samplingInterval` is 0 unless the heap is a census.
  Items(HeapPaths paths, std::string_view ownFolder, double samplingInterval)
      : paths_(paths),
        heap_(paths.heap),
        ownFolder_(ownFolder),
        samplingInterval_(samplingInterval),
        itemOf_(paths.graph.nodeCount(), kNone) {}

  // How many objects the node stands for.
  [[nodiscard]] double birthsAt(Node node) const;
  // Adds those objects to the figures of their classes.
  void countClasses(Node node, HolderTally& tally) const;
  // A parent has to come before its children.
  void add(Node node, HolderTally& tally);

  // For when all nodes have been added.
  void describe(HolderTally& tally) const;
  // Then tries the claims about the first few that have grown. `tallyOf` gives the position of the
  // tally that a node was charged to, or kNone.
  void tryLargest(std::span<HolderTally> tallies, const std::function<uint32_t(Node)>& tallyOf,
                  const Progress& progress) const;

 private:
  [[nodiscard]] Stack programStack(uint32_t call) const;
  [[nodiscard]] uint32_t chooseCall(const HolderTally& tally) const;
  [[nodiscard]] std::optional<Specimen> findSpecimen(const HolderTally& tally, uint32_t call) const;

  const HeapPaths paths_;
  const Heap& heap_;
  std::string_view ownFolder_;
  double samplingInterval_;
  Column<Node> itemOf_;  // For a node that was added: the item that it hangs from.
};

}  // namespace heapline

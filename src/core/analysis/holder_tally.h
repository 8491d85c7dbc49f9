// What is counted for one holder on the way to its LeakEvidence.
#pragma once

#include <map>
#include <unordered_map>

#include "core/analysis/leak_evidence.h"

namespace heapline {

struct HolderTally {
  HolderGrowth holder;
  LeakEvidence evidence;
  std::map<std::string_view, KeptClass> classes;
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

}  // namespace heapline

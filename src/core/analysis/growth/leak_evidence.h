// What one window of a hunt shows about each holder that grew, shrank, or replaced many of its
// objects with new ones. Whether that is a leak is decided in lib/verdict.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/growth/growth.h"
#include "core/analysis/holders/contents.h"
#include "core/analysis/holders/holder_name.h"
#include "core/analysis/holders/specimen.h"
#include "core/analysis/holders/trials.h"

namespace heapline {

struct KeptClass {
  std::string name;
  int64_t count = 0;
  int64_t bytes = 0;
  std::optional<Frame> origin = std::nullopt;  // Of its constructor.
  bool isCountSure = true;
};

// An item is an object that the holder keeps directly: an entry, or a link of its chain.
struct LeakEvidence {
  uint64_t key = 0;
  HolderName holder;
  std::string script;  // Whose code the holder belongs to.
  ObjectId holderId = 0;
  ObjectId parentId = 0;   // The object or scope that has the holder.
  std::vector<Step> path;  // Ends at an item, or at the storage if there is none.
  bool isChain = false;
  bool isInternal = false;
  bool isNew = false;  // The holder itself was made in the window, as a chain's newest link is.

  int64_t bytesDelta = 0;
  int64_t externalBytesDelta = 0;
  int64_t objectsDelta = 0;  // The program's objects and functions, without strings and code.
  uint64_t bornBytes = 0;
  std::vector<uint64_t> itemsByInterval;  // Those that survive, by time of birth.
  // The holder's own storage, where V8 replaced it. It grows in steps, so it has its own figures.
  uint64_t storeBytesBefore = 0;
  uint64_t storeBytesAfter = 0;
  uint64_t largestStoreBytes = 0;

  std::vector<KeptClass> kept;        // Net, largest first.
  std::vector<Trial::Class> classes;  // Of all that it has, if a census has counted them.
  std::string itemClass;
  Stack stack;
  std::optional<Specimen> specimen;  // An item that this stack made.
  std::vector<HeavyLink> heavyLinks;
  // If emptying it was tried.
  std::optional<uint64_t> freesBytes;
  std::vector<NamedSharer> sharers;
  std::vector<uint32_t> sharesWith;  // For each of those, the position of its own row, or kNone.
};

struct EvidenceQuery {
  GrowthOptions growth;
  // A holder in this folder's scripts is left out, unless the program made what it holds.
  std::string ownFolder;
};

// `after` is a timeline that began just after the snapshot `before`, or both are censuses. Then the
// net bytes are exact, the items are those that have a sample, and the rest is estimated. Largest
// first.
std::vector<LeakEvidence> gatherLeakEvidence(const Heap& before, const Heap& after,
                                             const EvidenceQuery& query, Progress& progress);

}  // namespace heapline

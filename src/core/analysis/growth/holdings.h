// How much each holder has in one heap, in a form that can be compared with another heap's when
// this one is closed. It needs no ids, so it serves censuses of a running program and stored
// snapshots.
#pragma once

#include <map>
#include <span>

#include "core/analysis/holders/holder_name.h"
#include "core/analysis/holders/piles.h"

namespace heapline {

// One place (places.h) inside a holding. Its bytes include those of the holding's places below it.
struct HoldingPart {
  uint64_t key;  // Of its path from the top of its pile.
  uint64_t count;
  uint64_t bytes;
};

// What one holder has: a pile (piles.h), or all the piles of one chain.
struct Holding {
  uint64_t key = 0;  // The same in another heap, unless the path to it changes.
  PlaceId top = 0;   // Of its largest pile.
  HolderName name;
  std::string script;
  uint64_t bytes = 0;       // In a census, without the room that containers do not use.
  uint64_t storeBytes = 0;  // Of those: the top's storage or text, which V8 replaces as it grows.
  uint64_t externalBytes = 0;
  // How many of a census's samples it has, by the number of earlier censuses that they have
  // outlived. Storage has none, since it is always young.
  std::map<size_t, uint64_t> samplesByAge;
  uint64_t sampledBytes = 0;       // What those stand for.
  std::vector<HoldingPart> parts;  // The largest, from which a later heap tells where it grew.
  // A variable that only one of a container's entries leads to is a holding of its own. This is the
  // position of the container's holding, if that has several such holdings within it, or kNone.
  uint32_t within = kNone;
  uint64_t entries = 0;  // Of such a container.
};

class Holdings {
 public:
  // O(nodes). `samplingInterval` is 0 unless the heap is a census with samples. A snapshot that
  // shares its ids with earlier ones is given the `lastId` of each of those, and every object is a
  // sample.
  Holdings(const HeapPaths& paths, double samplingInterval, const Progress& progress,
           std::span<const ObjectId> earlierLastIds = {});

  // A position in `all`, or kNone.
  [[nodiscard]] uint32_t ofPlace(PlaceId place) const {
    return piles.ofPlace[place] == kNone ? kNone : ofPile_[piles.ofPlace[place]];
  }
  [[nodiscard]] bool isTop(PlaceId place) const {
    return place == 0 || piles.ofPlace[places.all[place].parent] != piles.ofPlace[place];
  }

  const Places places;
  const Piles piles;
  std::vector<HoldingPart> partOfPlace;
  std::vector<Holding> all;  // The largest thousand, and the containers that those are within.
  uint64_t totalBytes = 0;   // Of the whole heap.
  uint64_t liveBytes = 0;    // With the room that containers do not use.
  uint64_t externalBytes = 0;
  ObjectId lastId = 0;

 private:
  void choose(const HeapPaths& paths, const Progress& progress);
  uint32_t add(const HeapPaths& paths, uint32_t pile);
  void findContainers(const HeapPaths& paths);
  void weigh(const HeapPaths& paths, double samplingInterval,
             std::span<const ObjectId> earlierLastIds);
  void listParts();

  std::vector<uint32_t> ofPile_;
  std::map<uint64_t, uint32_t> byKey_;
};

}  // namespace heapline

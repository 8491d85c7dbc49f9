// The censuses of one hunt. It keeps a weak handle for each object that they show, which is how
// that object has the same id in the next, and how it can be found by its id, with no table of
// V8's.
#pragma once

#include <v8.h>

#include <map>

#include "capture/snapshot_order.h"
#include "walker/census_order.h"

namespace heapline {

class Censuses {
 public:
  // Writes one to the order's destination. The thread stands still meanwhile, since the addresses
  // that the child finds hold only until V8 next moves an object.
  void take(SnapshotOrder order, v8::Local<v8::Value> start, const AllocationProfile& profile);

  [[nodiscard]] bool isEmpty() const { return handles_.empty(); }
  // Empty if it has died.
  [[nodiscard]] v8::Local<v8::Value> objectWithId(ObjectId id) const;
  // 0 if no census has shown it.
  [[nodiscard]] ObjectId idOf(v8::Local<v8::Value> object) const;

 private:
  std::map<ObjectId, v8::Global<v8::Value>> handles_;
  ObjectId nextId_ = walker::kFirstCensusId;
};

}  // namespace heapline

// The censuses of one hunt. They do not use V8's object ids. Instead this class keeps a weak handle
// for the objects that a census shows, which gives each the same id in the next census, and lets it
// be found by that id.
#pragma once

#include <v8.h>

#include <map>

#include "capture/snapshots/snapshot_order.h"
#include "walker/census/census_order.h"

namespace heapline {

class Censuses {
 public:
  // Writes a census to the order's destination. The thread stands still meanwhile, since the
  // addresses that the child finds are valid only until V8 next moves an object.
  void take(SnapshotOrder order, v8::Local<v8::Value> start, const AllocationProfile& profile);

  [[nodiscard]] bool isEmpty() const { return handles_.empty(); }
  // Empty if the object has been collected.
  [[nodiscard]] v8::Local<v8::Value> objectWithId(ObjectId id) const;
  // 0 if no census has shown it.
  [[nodiscard]] ObjectId idOf(v8::Local<v8::Value> object) const;

 private:
  std::map<ObjectId, v8::Global<v8::Value>> handles_;
  ObjectId nextId_ = walker::kFirstCensusId;
};

}  // namespace heapline

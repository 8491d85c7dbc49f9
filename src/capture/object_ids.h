// V8's object ids in one isolate.
//
// Any snapshot or tracking makes V8 follow every object that a collection moves, which can slow a
// program threefold, until the ids are cleared. So whoever needs ids holds a Lease, and the last
// one to go clears them. Each clearing starts a new epoch, in which the same numbers mean other
// objects.
#pragma once

#include <v8-profiler.h>
#include <v8.h>

#include <string>

namespace heapline {

class ObjectIds {
 public:
  class Lease {
   public:
    explicit Lease(ObjectIds& ids);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

   private:
    ObjectIds& ids_;
  };

  explicit ObjectIds(v8::Isolate* isolate) : isolate_(isolate) {}

  // Starts a new epoch first, if someone has cleared the ids: a debugger does when it disconnects.
  const std::string& epoch();
  // Call after V8 has handed out ids, and after epoch().
  void noteAssigned();
  // Clearing the ids while V8 records stacks crashes the process, and --track-heap-objects or a
  // debugger can be doing that. Only a serialized snapshot tells.
  void noteTracing(bool tracing) { tracing_ = tracing; }

  [[nodiscard]] bool isTracing() const { return tracing_; }

  // Gives every object an id without a snapshot. It takes a collection and a walk of the heap.
  void assign();
  // For a forked child, whose new ids its parent will give to other objects.
  void renameEpoch();

 private:
  [[nodiscard]] v8::SnapshotObjectId currentWitnessId() const;
  void clear();

  v8::Isolate* isolate_;
  int leases_ = 0;
  bool tracing_ = false;
  std::string epoch_;
  v8::Global<v8::Object> witness_;  // Keeps its id for as long as the epoch lasts.
  v8::SnapshotObjectId witnessId_ = 0;
};

}  // namespace heapline

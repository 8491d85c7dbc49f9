// V8's object ids in one isolate.
//
// Any snapshot or tracking makes V8 follow every object that a collection moves, which can slow a
// program threefold, until the ids are cleared. So whoever needs ids holds a Lease, and the last
// one to go clears them. Each clearing starts a new epoch, in which the same numbers mean other
// objects.
#pragma once

#include <v8-profiler.h>
#include <v8.h>

#include <list>
#include <optional>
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

  explicit ObjectIds(v8::Isolate* isolate);

  // Starts a new epoch first, if someone has cleared the ids: a debugger does when it disconnects.
  const std::string& epoch();
  // Call after V8 has handed out ids, and after epoch().
  void noteAssigned();
  // Tracing is V8's recording of allocation stacks. Clearing the ids during it crashes the process,
  // and --track-heap-objects or a debugger can have turned it on. V8 has no call that tells: it
  // shows only in a serialized snapshot.
  void noteTracing(bool isTracing) { isTracing_ = isTracing; }
  [[nodiscard]] bool isTracing() const { return isTracing_.value_or(false); }

  // The lease of `keepIds`, which `releaseIds()` ends.
  void keep();
  void release() { kept_.reset(); }
  [[nodiscard]] bool areKept() const { return kept_.has_value(); }

  // The parent never learns the ids that a child gives out, so this gives them all out before the
  // fork. It takes a collection and a walk of the heap. The ids last at least until takeBack(),
  // whose argument is what the child's snapshot showed for noteTracing(), or nothing if the child
  // failed.
  void lendToChild();
  void takeBack(std::optional<bool> isTracing);
  // For a child to which the ids were not lent. Its parent will give the child's new ids to other
  // objects, so the child's file must not claim the parent's epoch.
  void renameEpoch();

 private:
  [[nodiscard]] v8::SnapshotObjectId currentWitnessId() const;
  void clear();

  v8::Isolate* isolate_;
  int leases_ = 0;
  std::optional<bool> isTracing_ = false;  // Nothing while it is not known.
  std::string epoch_;
  // An object that keeps its id for as long as the epoch lasts, so a change of its id shows that
  // someone has cleared the ids. It is a symbol, because that needs no context and keeps none
  // alive.
  v8::Global<v8::Symbol> witness_;
  v8::SnapshotObjectId witnessId_ = 0;
  // Last, because a lease that ends uses the members above.
  std::optional<Lease> kept_;
  std::list<Lease> lent_;
};

}  // namespace heapline

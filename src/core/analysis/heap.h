// A graph with the tables that every question needs. It does not change once built, so any number
// of threads may ask at once. Whoever opened it shares ownership with the questions in progress.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/allocations/timeline.h"
#include "core/analysis/classes/class_index.h"
#include "core/analysis/inspect/values.h"
#include "core/analysis/paths/path_tree.h"
#include "core/analysis/scripts.h"
#include "core/graph/dominators.h"
#include "core/graph/id_index.h"

namespace heapline {

class Heap {
 public:
  // Uses a second thread.
  Heap(HeapGraph source, Progress& progress);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  // Throws NO_SUCH_OBJECT.
  [[nodiscard]] Node nodeWithId(ObjectId id) const;
  // What to call one object: its class, a function's own name, or the start of a string.
  [[nodiscard]] std::string nameOf(Node node) const;
  [[nodiscard]] BirthFilter bornIn(std::optional<TimeRange> range) const {
    return {graph, backingStores, range};
  }

  // These are built when first asked for.
  const PathTree& readablePaths(Progress& progress) const;
  // By node: its own bytes, and those of the program's objects whose readable paths lead through
  // it.
  const Column<uint64_t>& heldBytes(Progress& progress) const;
  const IdIndex& ids() const { return ids_.of(graph); }
  const ScriptIndex& scripts() const { return scripts_.of(graph); }
  const Values& values() const { return values_.of(graph); }

  const HeapGraph graph;
  const WeakMapPairs weakMapPairs;
  SizeColumn shallowBytes;
  Column<uint64_t> retainedBytes;
  Column<int32_t> distances;
  DominatorTree dominators;
  ClassIndex classes;
  std::vector<BackingStore> backingStores;
  std::vector<Interval> timeline;

 private:
  template <typename Index>
  class OnDemand {
   public:
    const Index& of(const HeapGraph& source) const {
      const std::scoped_lock lock(mutex_);
      return index_ ? *index_ : index_.emplace(source);
    }

   private:
    mutable std::mutex mutex_;
    mutable std::optional<Index> index_;
  };

  OnDemand<IdIndex> ids_;
  OnDemand<ScriptIndex> scripts_;
  OnDemand<Values> values_;
  mutable std::mutex pathsMutex_;
  mutable std::optional<PathTree> paths_;
  mutable Column<uint64_t> heldBytes_;
};

}  // namespace heapline

// V8's own snapshot generator. It alone has V8's object ids, stacks and Node's native objects, and
// it needs about ten times the heap.
#pragma once

#include "capture/isolate/mailbox.h"
#include "capture/snapshots/engine.h"
#include "capture/snapshots/snapshot_order.h"
#include "core/graph/heap_graph.h"

namespace heapline {

class GeneratorEngine final : public Engine {
 public:
  GeneratorEngine(Mailbox& mailbox, const SnapshotOrder& order)
      : mailbox_(mailbox), order_(order) {}

  [[nodiscard]] const char* name() const override { return "v8"; }
  Needs plan(const HeapSizes& heap, bool forks) override;
  // At 10 the child gets a tenth of a busy core. At 19 it would get a seventieth, and so hold its
  // memory seven times as long.
  [[nodiscard]] int niceness() const override { return 10; }
  [[nodiscard]] bool collects() const override { return true; }
  void prepare() override;
  bool write(ByteSink& sink, std::span<const AddressRange> v8Pages) override;
  void writeInPlace(ByteSink& sink) override;
  void conclude(std::optional<bool> result) override;

 private:
  [[nodiscard]] CaptureNotes endTimeline() const;

  Mailbox& mailbox_;
  const SnapshotOrder& order_;
  CaptureNotes notes_;
  bool hasLentIds_ = false;
};

}  // namespace heapline

#include "walker/walk.h"

#include <optional>

#include "core/system/fault_guard.h"
#include "walker/census/census_graph.h"
#include "walker/census/script_texts.h"
#include "walker/failed_check.h"
#include "walker/mark/self_check.h"
#include "walker/mark/spare_pages.h"
#include "walker/snapshot/snapshot_output.h"

namespace heapline::walker {

namespace {

template <typename Write>
void walk(const Handover& handover, Redaction* redaction, Write write) {
  const AddressSpace space;
  // These are out here so that a fault does not leak them.
  std::optional<LiveHeap> heap;
  std::optional<Marking> marking;
  std::optional<GraphView> graph;
  const char* volatile stage = "marking";
  const auto steps = [&] {
    marking.emplace(markLiveObjects(heap.emplace(handover, space)));
    heap->live.number(kFirstHeapNode);
    checkSizes(*heap, *marking);
    stage = "writing";
    releaseSparePages(*heap);
    checkKnownObjects(graph.emplace(*heap, *marking, redaction));
    write(*graph);
  };
  const auto wasReadable = [&](Address address) { return space.canRead(address, 1); };
  if (!runGuarded(steps, wasReadable))
    failCheck(std::string("a pointer leads to memory that cannot be read, while ") + stage);
}

}  // namespace

void walkHeap(const Handover& handover, const CaptureNotes& notes, const IdOrder& ids,
              Redaction* redaction, ByteSink& sink) {
  walk(handover, redaction, [&](GraphView& graph) { writeSnapshot(graph, notes, ids, sink); });
  sink.finish();
}

void walkHeap(const Handover& handover, const CaptureNotes& notes, const TimelineOrder& order,
              Redaction* redaction, ByteSink& sink) {
  walk(handover, redaction, [&](GraphView& graph) { writeSnapshot(graph, notes, order, sink); });
  sink.finish();
}

void writeCensus(const Handover& handover, const CensusOrder& order, ByteSink& sink) {
  walk(handover, nullptr, [&](GraphView& graph) {
    takeCensus(graph, order, sink);
    if (!order.scriptFolder.empty()) saveScriptTexts(graph.heap, std::string(order.scriptFolder));
  });
  sink.finish();
}

}  // namespace heapline::walker

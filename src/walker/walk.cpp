#include "walker/walk.h"

#include "walker/census/census_graph.h"
#include "walker/census/script_texts.h"
#include "walker/mark/self_check.h"
#include "walker/mark/spare_pages.h"
#include "walker/snapshot/snapshot_output.h"

namespace heapline::walker {

namespace {

template <typename Write>
void walk(const Handover& handover, Redaction* redaction, Write write) {
  LiveHeap heap(handover);
  const Marking marking = markLiveObjects(heap);
  heap.live.number(kFirstHeapNode);
  checkSizes(heap, marking);
  releaseSparePages(heap);
  GraphView graph(heap, marking, redaction);
  checkKnownObjects(graph);
  write(graph);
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

#include "walker/walk.h"

#include "walker/self_check.h"
#include "walker/snapshot_output.h"
#include "walker/spare_pages.h"

namespace heapline::walker {

void walkHeap(const Handover& handover, const CaptureNotes& notes, Redaction* redaction,
              ByteSink& sink) {
  LiveHeap heap(handover);
  const Marking marking = markLiveObjects(heap);
  heap.live.number(kFirstHeapNode);
  checkSizes(heap, marking);
  releaseSparePages(heap);
  GraphView graph(heap, marking, redaction);
  checkKnownObjects(graph);
  writeSnapshot(graph, notes, sink);
  sink.finish();
}

}  // namespace heapline::walker

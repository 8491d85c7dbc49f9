// Any bytes must give a heap that every analysis can work on, or a coded Error. See
// scripts/fuzz.js.
#include "core/analysis/allocations/allocations.h"
#include "core/analysis/classes/classes.h"
#include "core/analysis/growth/diff.h"
#include "core/analysis/growth/growth.h"
#include "core/analysis/growth/holding_evidence.h"
#include "core/analysis/holders/contents.h"
#include "core/analysis/holders/numbers_around.h"
#include "core/analysis/holders/suspects.h"
#include "core/analysis/own_objects.h"
#include "core/analysis/paths/neighbours.h"
#include "core/analysis/privacy/redaction.h"
#include "core/analysis/waste/waste.h"
#include "core/format/heap_file.h"
#include "core/format/profile_file.h"
#include "core/format/snapshot_writer.h"

namespace heapline {
namespace {

HeapFile read(std::string_view bytes, Progress& progress) {
  auto pipe = std::make_unique<MemoryPipe>();
  pipe->write(bytes);
  return readHeapFile(std::move(pipe), progress);
}

void analyse(std::string_view bytes) {
  Progress progress;
  HeapFile file = read(bytes, progress);
  if (const auto* profile = std::get_if<AllocationProfile>(&file)) {
    MemoryPipe written;
    writeProfile(*profile, written);
    return;
  }
  const Heap heap(std::get<HeapGraph>(std::move(file)), progress);
  const HeapPaths paths(heap, heap.readablePaths(progress));
  totalByClass(heap, heap.bornIn({}), progress);
  findSuspects(PiledHeap(paths, progress), 5);
  findWaste(paths, "/lib", 5, progress);
  HoldingQuery query{{}, "/lib", 1024};
  const Holdings holdings(paths, query.samplingInterval, progress);
  for (const Holding& holding : holdings.all)
    query.grown.push_back({holding.key, 1000, holding.parts});
  for (const Holding& holding : holdings.all) {
    if (holding.within != kNone) query.grown[holding.within].memberKeys.push_back(holding.key);
  }
  gatherHoldingEvidence(paths, query, progress);
  for (const Node node : heap.graph.nodes()) {
    nameHolder(paths, node, false);
    scriptOfHolder(paths, node);
    foldedPath(paths, node);
    describeContents(paths, node);
    findNumbersAround(heap.graph, {&node, 1});
    findRetainers(paths, node, 3);
    findDominators(heap, node, 100);
    stackOfCall(heap.graph, callOf(heap.graph, node));
    static_cast<void>(heap.nameOf(node));
  }

  // The same heap with other ids for a third of its objects, so that some die and some are born.
  HeapGraph changed = std::get<HeapGraph>(read(bytes, progress));
  for (Node node = 2; node < changed.nodeCount(); node += 3) changed.nodeId[node] += 1000;
  const Heap other(std::move(changed), progress);
  findOwnObjects(heap, "/lib", progress);
  diffHeaps(heap, other, nullptr, progress);
  diffHeaps(heap, other, &other, progress);
  rankAllocations(heap.graph, heap.bornIn(TimeRange()), GroupBy::kStack, "/lib", 10);

  HeapGraph redacted = std::get<HeapGraph>(read(bytes, progress));
  Vocabulary vocabulary;
  redact(redacted, vocabulary, progress);
  auto written = std::make_unique<MemoryPipe>();
  writeSnapshot(redacted, *written, progress);
  try {
    readHeapFile(std::move(written), progress);
  } catch (const Error&) {
    std::abort();  // What was written must open.
  }
}

}  // namespace
}  // namespace heapline

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    heapline::analyse({reinterpret_cast<const char*>(data), size});
  } catch (const heapline::Error&) {
    return 0;
  }
  return 0;
}

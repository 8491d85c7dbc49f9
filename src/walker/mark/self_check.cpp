#include "walker/mark/self_check.h"

#include "walker/failed_check.h"

namespace heapline::walker {
namespace {

// A size counts as right if another object starts where it ends. But nothing follows the last
// object in a page or before free space, so one or two examples prove little.
constexpr size_t kMinExamples = 8;
constexpr size_t kMaxBytesWithNeighbour = 16384;

class KnownObjectsCheck {
 public:
  explicit KnownObjectsCheck(GraphView& graph)
      : graph_(graph), heap_(graph.heap), handover_(heap_.reader.handover) {}

  void run() {
    const KnownFacts& facts = handover_.facts;
    const Word marker = known(Known::kMarker);
    for (size_t at = 0; at < static_cast<size_t>(Known::kCount); at++)
      check(heap_.live.has(known(static_cast<Known>(at))), "a known object is not alive");

    const Word instance = known(Known::kInstance);
    check(heap_.is(instance, Kind::kObject), "a known object has the wrong type");
    const std::string& className = graph_.names.text(graph_.nameOf(graph_.subject(instance)).name);
    check(className == facts.className ||
              (graph_.names.isRedacting() && className == graph_.names.redacted(facts.className)),
          "a known object has the wrong class");
    check(countEdges(instance, EdgeType::kProperty, marker) == 2 &&
              countEdges(known(Known::kDictionary), EdgeType::kProperty, marker) == 1,
          "a known object has the wrong properties");
    check(
        countEdges(handover_.knownObjects, EdgeType::kElement, marker) == 1 &&
            countEdges(field(known(Known::kMap), offset::kTable), EdgeType::kInternal, marker) == 1,
        "a known collection has the wrong members");

    const Word closure = known(Known::kClosure);
    const Offsets& offsets = heap_.reader.offsets;
    check(
        textOf(heap_, Functions(heap_).nameOf(field(closure, offsets.shared))) == facts.closureName,
        "a known function has the wrong name");
    check(graph_.positionOf(closure) == facts.closurePosition,
          "a known function is in the wrong place");
    check(sees(field(closure, offsets.context), marker), "a known closure has the wrong variables");

    size_t values = 0;
    graph_.pairs.forEachWithKey(
        marker, [&](uint32_t, WeakPair pair) { values += heap_.live.has(pair.value()) ? 1 : 0; });
    check(values == 1 && countEdges(known(Known::kWeakRef), EdgeType::kWeak, marker) == 1,
          "a known weak reference is misread");
    check(textOf(heap_, known(Known::kWideText)) == facts.wideText, "a known string is misread");
    check(field(known(Known::kBuffer), offsets.bufferBytes) == facts.bufferBytes,
          "a known buffer has the wrong size");
  }

 private:
  [[nodiscard]] Word known(Known which) const { return handover_.known(which); }

  size_t countEdges(Word from, EdgeType type, Word to) {
    size_t count = 0;
    if (!heap_.live.has(from)) return count;
    graph_.forEachEdge<EdgeNames::kGiven>(
        graph_.subject(from),
        [&](EdgeType its, uint32_t, Word target) { count += its == type && target == to ? 1 : 0; });
    return count;
  }

  // A variable's value can be in a cell, as its first slot.
  bool sees(Word context, Word value) {
    bool isSeen = false;
    graph_.forEachEdge<EdgeNames::kGiven>(
        graph_.subject(context), [&](EdgeType type, uint32_t, Word target) {
          isSeen |= type == EdgeType::kContext && (target == value || isCellOf(target, value));
        });
    return isSeen;
  }

  [[nodiscard]] bool isCellOf(Word cell, Word value) const {
    return heap_.is(cell, Kind::kStruct) && heap_.reader.extentOf(cell).bytes > kWordBytes &&
           field(cell, kWordBytes) == value;
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const Handover& handover_;
};

}  // namespace

void checkSizes(const LiveHeap& heap, const Marking& marking) {
  for (size_t type = 0; type < marking.sizeExamples.size(); type++) {
    size_t examples = 0;
    size_t followed = 0;
    for (const Word object : marking.sizeExamples[type]) {
      const size_t bytes = heap.reader.extentOf(object).bytes;
      if (bytes == kWordBytes || bytes > kMaxBytesWithNeighbour) continue;
      examples++;
      followed += heap.reader.isObject(object + bytes) ? 1 : 0;
    }
    if (examples >= kMinExamples && followed * 2 < examples)
      failCheck("the objects of instance type " + std::to_string(type) + " have another size");
  }
}

void checkKnownObjects(GraphView& graph) { KnownObjectsCheck(graph).run(); }

}  // namespace heapline::walker

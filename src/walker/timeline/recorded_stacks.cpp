// Reads V8's AllocationTracker. V8 gives its contents out only along with a snapshot of its own.
#include "walker/failed_check.h"
#include "walker/timeline/object_stacks.h"

namespace heapline::walker {
namespace {

// The containers are libstdc++'s.
struct PointerList {
  Address begin;
  Address end;
  Address endOfRoom;

  [[nodiscard]] std::span<const Address> items() const {
    return {pointerTo<const Address>(begin), pointerTo<const Address>(end)};
  }
};

struct TreeLinks {
  uint64_t colour;
  Address parent;
  Address left;
  Address right;
};

// An entry of the map from addresses to calls.
struct TracedRange {
  TreeLinks links;
  Address end;
  Address start;
  uint32_t callId;
};

struct RecordedCall {
  Address tree;
  uint32_t function;
  uint32_t bytes;
  uint32_t count;
  uint32_t id;
  PointerList callees;
};

struct RecordedFunction {
  const char* name;
  uint32_t id;
  const char* scriptName;
  int32_t scriptId;
  // Its offset in the script, its line and its column. Node 20 and 22 lack the first.
  std::array<int32_t, 3> position;
};

// Node 20 and 22 keep a function's offset in one of these.
struct PendingPosition {
  Address script;
  int32_t start;
  Address function;
};

struct TrackerFields {
  Address ids;
  Address names;
  uint32_t nextCallId;  // The tree starts here.
  RecordedCall root;
  std::array<uint32_t, 64> stackBuffer;
  PointerList functions;
};

constexpr size_t kWordsToSearch = 32;

Address findTracker(const AddressSpace& space, Address profiler) {
  for (size_t word = 0; word < kWordsToSearch; word++) {
    const Address at = profiler + word * kWordBytes;
    const Address tracker = space.canRead(at) ? load(at) : 0;
    if (space.canRead(tracker, sizeof(TrackerFields)) &&
        load<TrackerFields>(tracker).root.tree == tracker + offsetof(TrackerFields, nextCallId))
      return tracker;
  }
  check(false, "V8's record of stacks is not where it should be");
  return 0;
}

// The map's header, which is the parent of its root, or its own first entry if it has none.
Address findRanges(const AddressSpace& space, Address tracker) {
  for (size_t word = 0; word < kWordsToSearch; word++) {
    const Address at = tracker + sizeof(TrackerFields) + word * kWordBytes;
    const auto header = load<TreeLinks>(at);
    if (header.parent == 0 ? header.left == at && header.right == at
                           : space.canRead(header.parent, sizeof(TracedRange)) &&
                                 load<TreeLinks>(header.parent).parent == at)
      return at;
  }
  check(false, "V8's record of stacks has no addresses");
  return 0;
}

std::vector<Frame> readFrames(const LiveHeap& heap, Address tracker, Address ranges) {
  const bool hasOffsets = heap.reader.handover.layout.tracedFunctionsHaveOffsets;
  std::unordered_map<Address, int32_t> offsets;
  if (!hasOffsets) {
    // Between that list and the map's header are a number and the map's comparator.
    const auto pending = load<PointerList>(ranges - 2 * kWordBytes - sizeof(PointerList));
    for (const Address one : pending.items())
      offsets[load<PendingPosition>(one).function] = load<PendingPosition>(one).start;
  }
  std::unordered_map<int32_t, Word> scripts;
  heap.forEach(Kind::kScript,
               [&](Word script) { scripts[integerOf(field(script, offset::kScriptId))] = script; });
  Functions positions(heap);
  std::vector<Frame> frames;
  for (const Address address : load<TrackerFields>(tracker).functions.items()) {
    const auto* function = pointerTo<const RecordedFunction>(address);
    int32_t line = function->position[hasOffsets ? 1 : 0];
    int32_t column = function->position[hasOffsets ? 2 : 1];
    const auto script = scripts.find(function->scriptId);
    if (line < 0 && script != scripts.end()) {
      const int32_t start = hasOffsets ? function->position[0] : offsets[address];
      const SourcePosition at = positions.positionIn(script->second, std::max(start, 0));
      line = at.line;
      column = at.column;
    }
    frames.push_back({function->name, function->scriptName, static_cast<uint32_t>(line + 1),
                      static_cast<uint32_t>(column + 1)});
  }
  return frames;
}

// Goes through the map in the order of addresses.
class RangeCursor {
 public:
  explicit RangeCursor(Address header) { descend(load<TreeLinks>(header).parent); }

  // 0 for none.
  uint32_t callIdAt(Address address) {
    while (!ahead_.empty() && ahead_.back()->end <= address) {
      const Address right = ahead_.back()->links.right;
      ahead_.pop_back();
      descend(right, address);
    }
    return !ahead_.empty() && ahead_.back()->start <= address ? ahead_.back()->callId : 0;
  }

 private:
  // Passes over the ranges of dead objects, which can be most of them.
  void descend(Address entry, Address from = 0) {
    while (entry != 0) {
      const auto* range = pointerTo<const TracedRange>(entry);
      if (range->end > from) ahead_.push_back(range);
      entry = range->end > from ? range->links.left : range->links.right;
    }
  }

  std::vector<const TracedRange*> ahead_;  // The nearest is last.
};

}  // namespace

ObjectStacks readRecordedStacks(const LiveHeap& heap, Address profiler) {
  const Address tracker = findTracker(heap.space, profiler);
  const Address ranges = findRanges(heap.space, tracker);
  Traces traces;
  traces.frames = readFrames(heap, tracker, ranges);
  check(!traces.frames.empty() && traces.frames[0].functionName == "(root)",
        "V8's record of stacks has no root");
  std::vector<uint32_t> callOfId(load<TrackerFields>(tracker).nextCallId, kNone);
  std::vector<std::pair<Address, uint32_t>> pending{
      {tracker + offsetof(TrackerFields, root), kNone}};
  while (!pending.empty()) {
    const auto [address, parent] = pending.back();
    pending.pop_back();
    const auto call = load<RecordedCall>(address);
    check(call.id < callOfId.size() && call.function < traces.frames.size(),
          "a call in V8's record of stacks is out of range");
    callOfId[call.id] = static_cast<uint32_t>(traces.calls.size());
    traces.calls.push_back({parent, call.function, call.count, call.bytes});
    for (const Address callee : call.callees.items())
      pending.emplace_back(callee, callOfId[call.id]);
  }
  return {std::move(traces),
          [cursor = RangeCursor(ranges), callOfId = std::move(callOfId)](Word object) mutable {
            return callOfId.at(cursor.callIdAt(startOf(object)));
          }};
}

}  // namespace heapline::walker

// A heap as columns of integers: what a snapshot file says, checked, and nothing derived from it.
// A reader fills it; everything else only reads.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/column.h"
#include "core/base/frame.h"

namespace heapline {

using Node = uint32_t;      // A position in the node columns. The root is 0.
using Edge = uint32_t;      // A position in the edge columns.
using StringId = uint32_t;  // A position in the string table.
using ObjectId = uint32_t;  // V8's name for an object, which DevTools shows as @id.

constexpr Node kRoot = 0;
constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

// In V8's order. Any other types that a file has are numbered after these.
enum class NodeType : uint8_t {
  kHidden,
  kArray,
  kString,
  kObject,
  kCode,
  kClosure,
  kRegExp,
  kNumber,
  kNative,
  kSynthetic,
  kConsString,
  kSlicedString,
  kSymbol,
  kBigInt,
  kShape,
};

enum class EdgeType : uint8_t {
  kContext,
  kElement,
  kProperty,
  kInternal,
  kHidden,
  kShortcut,
  kWeak,
};

// As files spell them, in the order of the enumerations.
std::vector<std::string> knownNodeTypeNames();
std::vector<std::string> knownEdgeTypeNames();
const std::string& edgeTypeName(EdgeType type);

// Element and hidden edges carry a number where the others carry a StringId.
constexpr bool isNumbered(EdgeType type) {
  return type == EdgeType::kElement || type == EdgeType::kHidden;
}

constexpr bool isText(NodeType type) {
  return type == NodeType::kString || type == NodeType::kConsString ||
         type == NodeType::kSlicedString;
}

class StringTable {
 public:
  StringTable() { ends_.push(0); }

  StringId add(std::string_view text) {
    bytes_.append(text);
    ends_.push(bytes_.size());
    return size() - 1;
  }
  void reserveBytes(size_t bytes) { bytes_.reserve(bytes); }

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(ends_.size() - 1); }
  std::string_view operator[](StringId id) const {
    return {bytes_.begin() + ends_[id], static_cast<size_t>(ends_[id + 1] - ends_[id])};
  }

 private:
  Column<char> bytes_;
  Column<uint64_t> ends_;
};

// Sizes in four bytes each, with a side table for the rare object of 4 GB or more.
class SizeColumn {
 public:
  void reserve(size_t count) { small_.reserve(count); }
  void push(uint64_t bytes) {
    small_.push(0);
    set(static_cast<Node>(small_.size() - 1), bytes);
  }
  void set(Node node, uint64_t bytes) {
    small_[node] = bytes < kNone ? static_cast<uint32_t>(bytes) : kNone;
    if (bytes >= kNone) large_[node] = bytes;
  }
  uint64_t operator[](Node node) const {
    return small_[node] != kNone ? small_[node] : large_.at(node);
  }
  [[nodiscard]] SizeColumn clone() const {
    SizeColumn copy;
    copy.small_ = small_.clone();
    copy.large_ = large_;
    return copy;
  }

 private:
  Column<uint32_t> small_;
  std::unordered_map<Node, uint64_t> large_;
};

// Where a closure's function, or an object's constructor, starts. Lines and columns count from 0.
struct Location {
  Node node;
  uint32_t scriptId;
  uint32_t line;
  uint32_t column;
};

// The tree of allocation stacks. Parents come before their children.
struct Traces {
  struct Call {
    uint32_t parent;     // A position in `calls`, or kNone.
    uint32_t frame;      // A position in `frames`.
    uint32_t count = 0;  // Of all that it allocated, dead or alive. V8 counts in 32 bits.
    uint32_t bytes = 0;
  };
  std::vector<Frame> frames;
  std::vector<Call> calls;
  Column<uint32_t> callOfNode;  // kNone for no stack. Empty if the file has no stacks.
};

// One tick of a timeline. The first holds the heap as it was before the recording.
struct Tick {
  double ms;
  ObjectId lastId;
};

// What heapline knows about an interval and V8's format has no place for.
struct IntervalNote {
  uint64_t allocatedBytes = 0;
  uint64_t externalAllocatedBytes = 0;
  std::optional<std::string> label;
};

constexpr const char* kCensusEpoch = "census";
// In a census, a weak edge from a new object to the total of V8's own objects that it keeps.
constexpr const char* kKeptInternals = "kept internals";
// In a census, a weak edge from a sampled object to a node with the size of the allocation that was
// sampled, if that was larger: optimized code allocates several objects as one block.
constexpr const char* kSampledBlock = "sampled block";
// In a census, a weak edge from a total to the part of it that is the contents of Buffers.
constexpr const char* kFoldedContents = "folded contents";
// To a call of an async function, and from that to a variable. See waiting_variables.h.
constexpr const char* kWaitingCall = "waiting_call";
// In a census that stands alone (see walker/census/census_order.h), the names of two weak edges
// from an object. The first leads to a node with the bytes of its storage that are not in use. The
// second leads to a node that has a weak edge for each of its numbers. See
// walker/census/census_gauges.h.
constexpr const char* kUnusedRoom = "unused room";
constexpr const char* kNumbers = "numbers";
// What a census has in place of a key or an index that is the program's data.
constexpr const char* kHiddenKey = "…";
constexpr uint32_t kHiddenIndex = UINT32_MAX;  // No element of an array can have it.

// What cuts have shown about one holder. See analysis/holders/trials.h.
struct Trial {
  // Another holder that keeps much of the same.
  struct Sharer {
    ObjectId holder;
    ObjectId keeper;              // One of its objects that refers to those of the first.
    uint64_t freesTogetherBytes;  // With the first, and with the sharers before this one.
  };
  struct Class {
    std::string name;  // Empty for all the others.
    uint64_t count = 0;
    uint64_t bytes = 0;
  };
  ObjectId holder = 0;
  uint64_t freesBytes = 0;
  std::vector<Sharer> sharers;
  std::map<uint64_t, double> freedShareOfLink;
  std::vector<Class> classes;  // Of all that hangs from it. Only in a census, if it has samples.
};

// The `heapline` key of a file's header.
struct CaptureNotes {
  bool isTimeline = false;
  std::string idEpoch;  // Object ids can be compared only within one epoch.
  std::vector<IntervalNote> intervals;
  bool isSourceMapped = false;     // Its stacks are in the original source already.
  bool isFromWalker = false;       // A snapshot's ids then follow from paths, and not from age.
  uint64_t samplingInterval = 0;   // If set, only one object in so many bytes has a stack.
  std::vector<Trial> trials = {};  // Only a census has them.
};

// Counts from `first` up to `last`, in a range-based for.
struct IndexRange {
  struct Iterator {
    uint32_t at;
    uint32_t operator*() const { return at; }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };
  uint32_t first;
  uint32_t last;
  [[nodiscard]] Iterator begin() const { return {first}; }
  [[nodiscard]] Iterator end() const { return {last}; }
  [[nodiscard]] uint32_t size() const { return last - first; }
};

struct HeapGraph {
  Column<NodeType> nodeType;
  Column<StringId> nodeName;
  Column<ObjectId> nodeId;
  SizeColumn nodeBytes;          // As V8 wrote them, before DevTools' rules move any.
  Column<Edge> firstEdge;        // One entry more than there are nodes.
  Column<uint8_t> detachedness;  // 0 unknown, 1 attached, 2 detached. Empty in old files.

  Column<EdgeType> edgeType;
  Column<uint32_t> edgeName;  // See isNumbered().
  Column<Node> edgeTarget;

  StringTable strings;
  std::vector<std::string> nodeTypeNames = knownNodeTypeNames();
  Column<Location> locations;  // Sorted by node.
  Column<uint32_t> scalars;    // See scalars.h. Only the walker's files have any.
  Traces traces;
  std::vector<Tick> ticks;
  std::optional<CaptureNotes> notes;
  uint64_t extraNativeBytes = 0;  // What the embedder reports without any node for it.

  [[nodiscard]] uint32_t nodeCount() const { return static_cast<uint32_t>(nodeType.size()); }
  [[nodiscard]] uint32_t edgeCount() const { return static_cast<uint32_t>(edgeType.size()); }
  [[nodiscard]] IndexRange nodes() const { return {0, nodeCount()}; }
  [[nodiscard]] IndexRange edges(Node node) const { return {firstEdge[node], firstEdge[node + 1]}; }
  [[nodiscard]] std::string_view name(Node node) const { return strings[nodeName[node]]; }
  [[nodiscard]] const std::string& typeName(NodeType type) const {
    return nodeTypeNames[static_cast<size_t>(type)];
  }
  [[nodiscard]] bool isCensus() const { return notes && notes->idEpoch == kCensusEpoch; }
  [[nodiscard]] bool isTimeline() const { return notes ? notes->isTimeline : !ticks.empty(); }

  // Empty for a numbered edge.
  [[nodiscard]] std::string_view edgeText(Edge edge) const {
    return isNumbered(edgeType[edge]) ? std::string_view() : strings[edgeName[edge]];
  }
  [[nodiscard]] std::string edgeLabel(Edge edge) const;
  // 0 unless its stacks come from samples.
  [[nodiscard]] uint64_t samplingInterval() const { return notes ? notes->samplingInterval : 0; }
  // O(log nodes).
  [[nodiscard]] Node edgeSource(Edge edge) const;
  // The target of the node's internal edge of that name, or kNone.
  [[nodiscard]] Node internalTarget(Node node, std::string_view name) const;
  // O(log locations). Null if the node has none.
  [[nodiscard]] const Location* location(Node node) const;
};

}  // namespace heapline

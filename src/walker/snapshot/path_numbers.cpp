#include "walker/snapshot/path_numbers.h"

#include "core/analysis/paths/links.h"
#include "walker/layout/collections.h"
#include "walker/snapshot/labels.h"

namespace heapline::walker {
namespace {

// In a shorter array, an element goes by its index. In a longer one it goes by its contents, since
// taking one from the front moves all the others.
constexpr uint32_t kMinLongArray = 32;
constexpr uint16_t kNotInternalizedBit = 0x20;
constexpr size_t kPreviousScope = offset::kScopeInfo + kWordBytes;

// A search by levels. The starts that are most sure to be there next time come first, so that an
// object does not go by some request that happened to be under way.
class Numbering {
 public:
  Numbering(GraphView& graph, const Pseudonyms* secret)
      : graph_(graph),
        heap_(graph.heap),
        collections_(heap_),
        labels_(graph, secret),
        numbers_(heap_.live.endOfNodes()),
        isNext_(numbers_.size()),
        isPutOff_(numbers_.size()),
        mostListed_(std::max<size_t>(4096, numbers_.size() / 128)) {}

  Column<uint32_t> run() {
    numberInternalizedStrings();
    const auto unique = findUniqueScopes();
    startAtGlobals();
    for (const bool wantsTopLevel : {true, false}) {
      for (const auto& [label, scope] : unique) {
        if (scope != 0 && isTopLevel(scope) == wantsTopLevel) start(scope, label);
      }
      spread();
    }
    for (size_t group = 0; group < kRootGroupNames.size(); group++) {
      if (static_cast<RootGroup>(group) >= RootGroup::kGlobalHandles) startAtRoots(group);
    }
    // V8's own structures come last, since they change as code warms up.
    takesInternals_ = true;
    Node node = kFirstHeapNode;
    heap_.forEach([&](Word object) {
      if (isPutOff_[node]) schedule(object, node);
      isPutOff_[node++] = false;
    });
    spread();
    for (const auto group : {RootGroup::kStrong, RootGroup::kStartupCache})
      startAtRoots(static_cast<size_t>(group));
    return std::move(numbers_);
  }

 private:
  static uint32_t numberOf(uint64_t hash) {
    return kFirstHeapNode +
           static_cast<uint32_t>((hash >> 32U) * (kEndOfPathNumbers - kFirstHeapNode) >> 32U);
  }

  // V8 has one for each text, wherever it is used.
  void numberInternalizedStrings() {
    heap_.forEach(Kind::kSequentialString, [&](Word string) {
      if ((instanceTypeOf(string) & kNotInternalizedBit) == 0)
        numbers_[heap_.live.nodeOf(string)] = numberOf(mixHashes(1, labels_.ofValue(string)));
    });
  }

  // Scopes and waiting functions by their labels, with 0 where there are several.
  std::unordered_map<uint64_t, Word> findUniqueScopes() {
    std::unordered_map<uint64_t, Word> found;
    for (const Kind kind : {Kind::kContext, Kind::kGenerator}) {
      heap_.forEach(kind, [&](Word object) {
        const auto [entry, isNew] = found.try_emplace(labels_.ofValue(object), object);
        if (!isNew) entry->second = 0;
      });
    }
    // A scope without variables is V8's own, for an `await` that is under way.
    found.erase(0);
    return found;
  }

  [[nodiscard]] bool isTopLevel(Word scope) const {
    return heap_.is(scope, Kind::kContext) &&
           heap_.is(field(scope, kPreviousScope), Kind::kNativeContext);
  }

  void startAtGlobals() {
    Repeats repeats(0);
    for (const auto group : {RootGroup::kGlobalHandles, RootGroup::kStrong}) {
      for (const Word root : heap_.roots.in(group)) {
        if (!heap_.is(root, Kind::kNativeContext)) continue;
        const Word global = field(root, offset::kExtension);
        if (heap_.is(global, Kind::kGlobalObject) && numbers_[heap_.live.nodeOf(global)] == 0)
          start(global, repeats.tellApart(1));
      }
    }
  }

  void startAtRoots(size_t group) {
    const auto& roots = heap_.roots.in(static_cast<RootGroup>(group));
    Repeats repeats(roots.size());
    for (const Word root : roots)
      offer(root, group, [&] { return repeats.tellApart(labels_.ofValue(root)); });
    spread();
  }

  void start(Word object, uint64_t label) {
    offer(object, 0, [&] { return label; });
  }

  void schedule(Word object, Node node) {
    isNext_[node] = true;
    if (++nextCount_ <= mostListed_) next_.push_back(object);
  }

  // Of several paths of one length the least number counts, so the order of the search does not.
  template <typename Label>
  void offer(Word object, uint64_t from, Label label) {
    const Node node = isStrong(object) ? heap_.live.nodeOf(object) : kRoot;
    if (node == kRoot) return;
    uint32_t& known = numbers_[node];
    if (known != 0 && !isNext_[node] && !isPutOff_[node]) return;
    const uint32_t number = numberOf(mixHashes(from, label()));
    if (known != 0) return void(known = std::min(known, number));
    known = number;
    const NodeType type = graph_.labelOf(object).nodeType;
    if (!takesInternals_ && (type == NodeType::kCode || type == NodeType::kShape ||
                             heap_.reader.kindOf(object) == Kind::kNativeContext)) {
      isPutOff_[node] = true;
    } else {
      schedule(object, node);
    }
  }

  // A list of a wide level would take twice the numbers' memory, so that is found by its bits.
  void spread() {
    for (uint64_t depth = 1; nextCount_ > 0; depth++) {
      const std::vector<Word> listed = std::exchange(next_, {});
      if (std::exchange(nextCount_, 0) <= mostListed_) {
        for (const Word object : listed) isNext_[heap_.live.nodeOf(object)] = false;
        for (const Word object : listed) visit(object, heap_.live.nodeOf(object), depth);
        continue;
      }
      const auto isInLevel = std::exchange(isNext_, std::vector<bool>(numbers_.size()));
      Node node = kFirstHeapNode;
      heap_.forEach([&](Word object) {
        if (isInLevel[node++]) visit(object, node - 1, depth);
      });
    }
  }

  void visit(Word object, Node node, uint64_t depth) {
    const Kind kind = heap_.reader.kindOf(object);
    if (kind == Kind::kSequentialString || kind == Kind::kNumber) return;
    // Without the depth, the numbers along a list would soon go round in a circle.
    const uint64_t from = depth << 32U | numbers_[node];
    if (isJsObject(kind)) visitEntries(object, from);
    graph_.forEachEdge<EdgeNames::kGiven>(graph_.subject(object), [&](EdgeType type, uint32_t name,
                                                                      Word target) {
      if (type == EdgeType::kWeak || type == EdgeType::kElement) return;
      const bool isPair = type == EdgeType::kInternal && graph_.names.isPair(name);
      if (isPair && kind == Kind::kWeakMapTable) return;
      offer(target, from, [&] {
        return isPair ? labels_.ofValue(target) : isNumbered(type) ? name : labels_.ofName(name);
      });
    });
  }

  void visitEntries(Word object, uint64_t from) {
    const uint32_t size = collections_.sizeOf(object).value_or(0);
    const bool isList = collections_.isArray(object) && !MapView{mapOf(object)}.hasSparseElements();
    if (isList && size < kMinLongArray) {
      forEachElement(heap_, object, [&](uint32_t index, Word value) {
        offer(value, from, [&] { return ~uint64_t{index}; });
      });
      return;
    }
    Repeats repeats(size);
    forEachElement(heap_, object, [&](uint32_t index, Word value) {
      offer(value, from, [&] {
        return isList ? repeats.tellApart(labels_.ofValue(value)) : labels_.ofNumber(index);
      });
    });
    collections_.forEachEntry(object, [&](uint32_t, Word key, Word value) {
      const bool isUnique = isSmallInteger(key) || heap_.isString(key);
      const uint64_t label =
          isUnique ? labels_.ofValue(key) : repeats.tellApart(labels_.ofValue(key));
      offer(key, from, [&] { return label; });
      offer(value, from, [&] { return label + 1; });
    });
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const Collections collections_;
  Labels labels_;
  Column<uint32_t> numbers_;
  std::vector<bool> isNext_;
  std::vector<bool> isPutOff_;  // Until takesInternals_.
  const size_t mostListed_;
  std::vector<Word> next_;
  size_t nextCount_ = 0;
  bool takesInternals_ = false;
};

}  // namespace

Column<uint32_t> numberByPaths(GraphView& graph, const Pseudonyms* secret) {
  return Numbering(graph, secret).run();
}

}  // namespace heapline::walker

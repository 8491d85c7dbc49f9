#include "walker/mark/marker.h"

#include <optional>
#include <unordered_map>

#include "walker/failed_check.h"
#include "walker/mark/spare_pages.h"
#include "walker/mark/weak_pairs.h"

namespace heapline::walker {
namespace {

constexpr size_t kStackEntries = size_t{1} << 14U;
constexpr size_t kFetchAhead = 16;
constexpr unsigned kMapCacheBits = 11;
constexpr size_t kExamplesPerType = 32;
// WeakMaps whose values are no keys need one round, and one more to see that nothing has changed.
constexpr int kPlainWeakMapRounds = 3;
constexpr size_t kMaxLatePairs = 32768;

class Marker {
 public:
  explicit Marker(LiveHeap& heap) : heap_(heap), reader_(heap.reader), live_(heap.live) {
    stack_.reserve(kStackEntries);
  }

  Marking run() {
    for (auto group = RootGroup::kStrong; group < RootGroup::kMicrotasks; group = next(group))
      markRoots(group);
    // These roots were all exact, so anything odd up to here means that the walker has misread the
    // heap. The next two groups can have stale pointers, which can lead to anything.
    if (!misreading_.empty()) failCheck(misreading_);
    releaseBufferContents(heap_);
    markRoots(RootGroup::kHandleScope);
    markRoots(RootGroup::kStack);
    markWeakMapValues();
    return std::move(result_);
  }

 private:
  struct Fetched {
    Word object;
    // The referrer's map, if its type is Body::kTagged and so the word has to lead to an object.
    // Otherwise 0.
    Word strictMap;
  };

  static RootGroup next(RootGroup group) {
    return static_cast<RootGroup>(static_cast<uint8_t>(group) + 1);
  }

  void markRoots(RootGroup group) {
    for (const Word root : heap_.roots.in(group)) {
      mark(root);
      drain();
    }
  }

  // Most of marking is waiting for memory. So an object is fetched now, and read a few steps later.
  void markSoon(Fetched next) {
    __builtin_prefetch(pointerTo(startOf(next.object)));
    if (fetchedCount_ - markedCount_ == kFetchAhead) markOldestFetched();
    fetched_[fetchedCount_++ % kFetchAhead] = next;
  }

  void markOldestFetched() {
    const Fetched oldest = fetched_[markedCount_++ % kFetchAhead];
    if (!mark(oldest.object) && oldest.strictMap != 0)
      noteMisreading("a reference leads nowhere from an object", {oldest.strictMap});
  }

  // Takes any strong pointer, and returns whether it leads to an object.
  bool mark(Word object) {
    Slice* slice = live_.sliceOf(object);
    return (slice != nullptr && slice->has(object)) || markNew(object, slice);
  }

  bool markIfStrong(Word word) { return isStrong(word) && mark(word); }

  bool markMap(Word map) {
    Word& cached = markedMaps_[spread(map, kMapCacheBits)];
    if (cached == map && map != 0) return true;
    if (!reader_.isMap(map)) return false;
    cached = map;  // First, because the topmost map is its own.
    return mark(map);
  }

  // Memory within the page where an object starts is known to be readable.
  [[nodiscard]] bool canReadOn(Word object, size_t bytes) const {
    return startOf(object) % Slice::kPageBytes + bytes <= Slice::kPageBytes ||
           heap_.space.canRead(startOf(object), bytes);
  }

  bool markNew(Word object, Slice* slice) {
    if (slice != nullptr ? !slice->canRead(object) : !heap_.space.canRead(startOf(object)))
      return false;
    const MapView map{mapOf(object)};
    if (!markMap(map.map)) return false;
    const ObjectType& type = reader_.typeIn(map);
    if (type.kind == Kind::kFreeSpace ||
        (type.sizing != Sizing::kMapOnly && !canReadOn(object, kArrayHeaderBytes)))
      return false;
    const Extent extent = reader_.extentOf(object, map, type);
    if (extent.bytes == 0 || !canReadOn(object, extent.bytes)) {
      noteMisreading("it cannot tell the size of an object", map);
      return false;
    }
    if (slice == nullptr) slice = live_.sliceOf(object);  // Marking the map may have added it.
    if (slice == nullptr) slice = &live_.addSlice(object, heap_.space);
    if (slice->has(object)) return true;  // The object is its own map, and was just marked.
    slice->add(object, type.kind);
    if (map.objectWords() == 0) offerExample(object, map.instanceType());
    if (extent.firstSlot < extent.endOfSlots) remember(object, *slice);
    return true;
  }

  // Reservoir sampling: each object of a type has the same chance to be an example for
  // checkSizes(). The first ones were often made together, and anything special about their
  // neighbours would then fail the check.
  void offerExample(Word object, size_t type) {
    std::vector<Word>& examples = result_.sizeExamples[type];
    const uint64_t place = (spread(object, 32) * ++offeredByType_[type]) >> 32U;
    if (examples.size() < kExamplesPerType)
      examples.push_back(object);
    else if (place < kExamplesPerType)
      examples[place] = object;
  }

  // When the stack is full, only the block is noted, and all that is marked in it is scanned later.
  void remember(Word object, Slice& slice) {
    if (stack_.size() < kStackEntries) return stack_.push_back(object);
    const size_t block = Slice::blockOf(object);
    slice.unscannedBlocks[block / 64] |= uint64_t{1} << block % 64;
    if (!std::exchange(slice.hasUnscanned, true)) unscannedSlices_.push_back(&slice);
  }

  void emptyStack() {
    while (!stack_.empty() || markedCount_ < fetchedCount_) {
      if (stack_.empty()) {
        markOldestFetched();
        continue;
      }
      const Word object = stack_.back();
      stack_.pop_back();
      scan(object);
    }
  }

  void drain() {
    for (emptyStack(); !unscannedSlices_.empty();) {
      Slice& slice = *unscannedSlices_.back();
      unscannedSlices_.pop_back();
      slice.hasUnscanned = false;
      for (size_t group = 0; group < slice.unscannedBlocks.size(); group++) {
        for (uint64_t bits = std::exchange(slice.unscannedBlocks[group], 0); bits != 0;
             bits &= bits - 1) {
          const size_t block = group * 64 + std::countr_zero(bits);
          slice.forEachIn(block, slice.marks[block],
                          [&](Word object) { stack_.push_back(object); });
          emptyStack();
        }
      }
    }
  }

  // It does no harm to scan an object twice.
  void scan(Word object) {
    const MapView map{mapOf(object)};
    const ObjectType& type = reader_.typeIn(map);
    Extent extent = reader_.extentOf(object, map, type);
    switch (type.kind) {
      case Kind::kFixedArray:
      case Kind::kHashTable: noteLastSlot(object); break;
      case Kind::kWeakMapTable:
        noteLastSlot(object);
        if (waiting_) addLateTable(object);
        return;
      case Kind::kFunction: markIfStrong(reader_.dispatchedCode(object)); break;
      case Kind::kWrapper:
        heap_.roots.forEachHeldBy(object, [&](Word held) { markIfStrong(held); });
        break;
      case Kind::kNativeContext:
        markMicrotasks(field(object, ObjectReader::microtaskQueueOffset(extent)));
        extent.endOfSlots = ObjectReader::nextContextOffset(extent);
        break;
      default: break;
    }
    const uint16_t skipped = type.weakWords | type.rawWords;
    for (size_t at = extent.firstSlot; at < extent.endOfSlots; at += kWordBytes) {
      const Word word = field(object, at);
      if (!isStrong(word) || (skipped != 0 && hasWord(skipped, at))) continue;
      if (!live_.has(word)) markSoon({word, type.body == Body::kTagged ? map.map : 0});
    }
    if (waiting_ && heap_.couldBeWeakKey(object, type.kind)) markValuesWaitingFor(object);
  }

  void markValuesWaitingFor(Word key) {
    waiting_->forEachWithKey(key, [&](uint32_t, WeakPair pair) { mark(pair.value()); });
    if (waitingLate_.empty()) return;
    const auto [first, end] = waitingLate_.equal_range(key);
    for (auto entry = first; entry != end; ++entry) mark(entry->second);
    waitingLate_.erase(first, end);
  }

  // For a WeakMap's table that was found after waiting_ was built. Entries that do not fit into
  // waitingLate_ are left for the next round.
  void addLateTable(Word table) {
    markValuesOfLiveKeys(table);
    forEachPairIn(heap_, table, [&](WeakPair pair) {
      if (!live_.has(pair.key()) && waitingLate_.size() < kMaxLatePairs)
        waitingLate_.emplace(pair.key(), pair.value());
    });
  }

  void noteLastSlot(Word array) {
    for (size_t slots = lengthOf(array); slots > result_.arraySlots; slots--) {
      const Word word = itemOf(array, slots - 1);
      if (isStrongOrWeak(word) && !heap_.isConstant(word)) result_.arraySlots = slots;
    }
  }

  void markMicrotasks(Address queue) {
    const auto& tasks = heap_.roots.in(RootGroup::kMicrotasks);
    size_t at = tasks.size();
    for (heap_.roots.addMicrotasks(queue); at < tasks.size(); at++) mark(tasks[at]);
  }

  void markValuesOfLiveKeys(Word table) {
    forEachPairIn(heap_, table, [&](WeakPair pair) {
      if (live_.has(pair.value()) || !live_.has(pair.key())) return;
      hasMarkedValue_ |= mark(pair.value());
    });
  }

  // A value can be the key of another entry, and a list whose links are in a WeakMap, as compiled
  // private fields are, would need a round for every few links. So after the first rounds, the
  // entries that still wait are indexed by their keys, and scanning a key marks its values.
  void markWeakMapValues() {
    for (int round = 1; std::exchange(hasMarkedValue_, false) || round == 1; round++) {
      if (round > kPlainWeakMapRounds) {
        waiting_.reset();
        waitingLate_.clear();
        waiting_.emplace(heap_, [&](WeakPair pair) { return !live_.has(pair.key()); });
      }
      heap_.forEach(Kind::kWeakMapTable, [&](Word table) {
        markValuesOfLiveKeys(table);
        drain();
      });
    }
  }

  [[gnu::cold]] void noteMisreading(const char* what, MapView map) {
    if (misreading_.empty())
      misreading_ = what + (" of instance type " + std::to_string(map.instanceType()));
  }

  LiveHeap& heap_;
  const ObjectReader& reader_;
  LiveSet& live_;
  std::vector<Word> stack_;
  std::array<Fetched, kFetchAhead> fetched_{};
  size_t fetchedCount_ = 0;
  size_t markedCount_ = 0;
  std::vector<Slice*> unscannedSlices_;
  std::vector<Word> markedMaps_ = std::vector<Word>(size_t{1} << kMapCacheBits);
  std::optional<WeakPairs> waiting_;
  std::unordered_multimap<Word, Word> waitingLate_;  // Values by their keys.
  bool hasMarkedValue_ = false;
  std::vector<uint64_t> offeredByType_ = std::vector<uint64_t>(ObjectTypes::kCount);
  Marking result_;
  std::string misreading_;
};

}  // namespace

Marking markLiveObjects(LiveHeap& heap) { return Marker(heap).run(); }

}  // namespace heapline::walker

#include "capture/snapshots/walker_engine.h"

#include "capture/proven_platform.h"

#ifdef HEAPLINE_HAS_WALKER
#include <sys/resource.h>

#include "capture/fork/pool_parking.h"
#include "capture/isolate/isolate_state.h"
#include "capture/recorders/memory.h"
#include "capture/snapshots/generated_code.h"
#include "capture/snapshots/known_objects.h"
#include "core/base/unique_name.h"
#include "core/system/free_memory.h"
#include "core/system/host.h"
#include "core/system/process_memory.h"
#include "walker/walk.h"

namespace heapline {
namespace {

using Internals = v8::internal::Internals;
using walker::load;

// The walker needs a twenty-fifth of the heap's size. Its mark bits take a fortieth, and the rest
// is for WeakMaps' entries and for caches.
constexpr uint64_t kOwnShareOfHeap = 25;
constexpr uint64_t kCensusShareOfSmallObjects = 3;  // 10 bytes for an object of 32.
constexpr uint64_t kSmallObjectBytes = 32, kSmallestObjectBytes = 16;
constexpr uint64_t kFixedBytes = uint64_t{3} << 20U;
constexpr uint64_t kVocabularyBytes = uint64_t{8} << 20U;
// A running program can make the kernel copy a few megabytes between two checks.
constexpr uint64_t kWalkReserveBytes = uint64_t{32} << 20U;
constexpr uint64_t kReserveWhilePausedBytes = uint64_t{8} << 20U;
// How long a walk without a fork waits for V8's helper threads.
constexpr double kStillnessMs = 500;

// Every kind of handle is the address of a slot, and V8 has no call that gives it.
template <typename Handle>
Address slotOf(const Handle& handle) {
  return load<Address>(reinterpret_cast<Address>(&handle));
}

Address askForData(Address resource, bool isWide) {
  using walker::pointerTo;
  return isWide ? reinterpret_cast<Address>(
                      pointerTo<v8::String::ExternalStringResource>(resource)->data())
                : reinterpret_cast<Address>(
                      pointerTo<v8::String::ExternalOneByteStringResource>(resource)->data());
}

// V8 only looks the address up in a table.
ObjectId askForId(walker::Word object) {
  static thread_local v8::HeapProfiler* const profiler =
      IsolateState::current().isolate->GetHeapProfiler();
  return profiler->GetObjectId(std::bit_cast<v8::Local<v8::Value>>(&object));
}

// Allows 10 seconds, and one more for every 2 MB of RSS, which is a hundred times what a walk
// takes. If some heap does take longer, the child must still end: a process at its heap limit is
// waiting for it.
void limitProcessorTime() {
  rlimit seconds{};
  getrlimit(RLIMIT_CPU, &seconds);
  seconds.rlim_cur = std::min<rlim_t>(seconds.rlim_cur, 10 + (readRssBytes() >> 21U));
  setrlimit(RLIMIT_CPU, &seconds);
}

class WalkerEngine final : public Engine {
 public:
  WalkerEngine(Mailbox& mailbox, const SnapshotOrder& order) : mailbox_(mailbox), order_(order) {}

  [[nodiscard]] const char* name() const override { return "walker"; }
  // The walk is short, and each second that it waits for a core costs copied pages.
  [[nodiscard]] int niceness() const override { return 0; }
  [[nodiscard]] bool collects() const override { return false; }

  Needs plan(const HeapSizes& heap, bool forks) override {
    const uint64_t censusBytes =
        order_.census != nullptr ? heap.smallBytes / kCensusShareOfSmallObjects + kVocabularyBytes
                                 : 0;
    Needs needs{.memoryBytes = (forks ? readPageTableBytes() : 0) + heap.bytes() / kOwnShareOfHeap +
                               kFixedBytes + censusBytes +
                               (order_.destination.knownCode ? kVocabularyBytes : 0),
                .reserveBytes = kWalkReserveBytes,
                .reserveWhilePausedBytes = kReserveWhilePausedBytes};
    if (order_.tracker) {
      needs.memoryBytes += heap.smallBytes / kSmallObjectBytes * sizeof(ObjectId) +
                           (order_.destination.memory ? heap.textBytes() : 0);
    } else if (order_.census == nullptr) {
      planIds(heap, needs);
    }
    return needs;
  }

  void prepare() override {
    notes_ = {};
    if (order_.tracker)
      notes_ = IsolateState::current().tracker.get(*order_.tracker).pauseForWalk(timeline_);
    notes_.idEpoch = uniqueName();
    notes_.isFromWalker = true;
  }

  void conclude(std::optional<bool> result) override {
    if (result || !order_.tracker) return;
    mailbox_.post([ticket = *order_.tracker] {
      if (Tracker* tracker = IsolateState::current().tracker.find(ticket)) tracker->resume();
    });
  }

  void beCautious() override { isCautious_ = true; }

  // Ids by path make the walk longer, so they also need room for the pages that get copied
  // meanwhile.
  void planIds(const HeapSizes& heap, Needs& needs) {
    const uint64_t idBytes = heap.smallBytes / kSmallObjectBytes * walker::IdOrder::kBytesPerObject;
    const auto free = readHeadroom(order_.options, 0);
    ids_.followsPaths =
        !free || free->bytes > needs.memoryBytes + needs.reserveBytes + idBytes + heap.bytes() / 2;
    if (ids_.followsPaths) needs.memoryBytes += idBytes;
    static std::atomic<uint64_t> usedSpares = std::hash<std::string>()(uniqueName()) >> 8U;
    ids_.firstSpare =
        usedSpares.fetch_add(heap.bytes() / kSmallestObjectBytes) % walker::IdOrder::kSpareIds;
    if (!order_.destination.knownCode) return;
    // One for the process, so that its files can be compared.
    static const walker::Pseudonyms secret;
    ids_.secret = &secret;
  }

  bool write(ByteSink& sink, std::span<const AddressRange> v8Pages) override {
    limitProcessorTime();
    // These are never freed, since the walker releases memory that V8 would need for that.
    walk(sink, *new SpareHandles(), v8Pages);
    return false;
  }

  // A helper that sweeps would change the dead objects to which stale words on the stack lead.
  void writeInPlace(ByteSink& sink) override {
    PoolParking parking(*IsolateState::current().platform);
    static_cast<void>(parking.waitUntilParked(kStillnessMs));
    prepare();
    SpareHandles spare;
    walk(sink, spare, std::nullopt);
    trimMalloc();
  }

 private:
  struct SpareHandles {
    SpareHandles() = default;
    SpareHandles(const SpareHandles&) = delete;
    SpareHandles& operator=(const SpareHandles&) = delete;
    ~SpareHandles() { traced.Reset(); }

    v8::Global<v8::Value> weak;
    v8::TracedReference<v8::Value> traced;
  };

  // It asks nothing of V8 but to make handles, which takes no lock and no room on the heap. Only a
  // child has `v8Pages`.
  void walk(ByteSink& sink, SpareHandles& spare,
            std::optional<std::span<const AddressRange>> v8Pages) {
    const double startedMs = nowMs();
    v8::Isolate* isolate = IsolateState::current().isolate;
    const KnownObjects& known = *order_.options.knownObjects;
    const v8::HandleScope scope(isolate);
    const auto value = v8::Local<v8::Value>::New(isolate, v8::Undefined(isolate).As<v8::Value>());
    spare.weak.Reset(isolate, value);
    spare.weak.SetWeak();
    spare.traced.Reset(isolate, value);
    const walker::FreshHandles handles{slotOf(known.objects), slotOf(spare.weak),
                                       slotOf(v8::Eternal<v8::Value>(isolate, value)),
                                       slotOf(spare.traced), slotOf(value)};
    const auto base = reinterpret_cast<Address>(isolate);
    const Address roots = base + Internals::kIsolateRootsOffset;
    const auto root = [&](size_t index) { return load(roots + walker::kWordBytes * index); };
    const Address threadState = base + Internals::kIsolateThreadLocalTopOffset;
    const walker::Handover handover{
        .layout = *walker::findLayout(v8::V8::GetVersion()),
        .constants = constants_,
        .isolate = base,
        .rootsTable = roots,
        .threadState = {threadState, threadState + Internals::kThreadLocalTopSize},
        .values = {root(Internals::kUndefinedValueRootIndex),
                   root(Internals::kTheHoleValueRootIndex), root(Internals::kNullValueRootIndex),
                   root(Internals::kTrueValueRootIndex), root(Internals::kFalseValueRootIndex)},
        .knownObjects = load(handles.strong),
        .facts = known.facts,
        .handles = handles,
        .stack = {reinterpret_cast<Address>(__builtin_frame_address(0)), findStack().end},
        .generatedCode = findGeneratedCode(isolate),
        .releasesMemory = v8Pages && !isCautious_,
        .v8Pages = v8Pages.value_or(std::span<const AddressRange>()),
        .askForData = askForData};

    if (order_.census != nullptr) {
      const Vocabulary words = platformWords();
      walker::CensusOrder census = *order_.census;
      if (census.weight != nullptr) census.weight->mallocBytes = readMallocInChild().value_or(0);
      // Trials take several times as long as the rest, and a peak needs none.
      census.triesClaims = census.weight == nullptr && !isCautious_;
      if (!order_.options.strings) census.platformWords = &words;
      walker::writeCensus(handover, census, sink);
      if (census.weight != nullptr)
        census.weight->processorMs =
            v8Pages ? 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC
                    : nowMs() - startedMs;
      return;
    }
    std::optional<walker::Redaction> redaction;
    if (order_.destination.knownCode) redaction = {platformWords(), {}};
    if (order_.tracker) {
      walker::walkHeap(handover, notes_, timeline_, redaction ? &*redaction : nullptr, sink);
    } else {
      walker::walkHeap(handover, notes_, ids_, redaction ? &*redaction : nullptr, sink);
    }
  }

  Mailbox& mailbox_;
  const SnapshotOrder& order_;
  bool isCautious_ = false;
  CaptureNotes notes_;
  walker::IdOrder ids_;
  walker::TimelineOrder timeline_{
      .ticks = {}, .askForId = askForId, .samples = {}, .onWritten = order_.onWritten};
  const walker::Postmortem& constants_ = walker::Postmortem::ofThisProcess();
};

}  // namespace

std::string whyNoWalker(const SnapshotOrder& order) {
  if (walker::findLayout(v8::V8::GetVersion()) == nullptr)
    return std::string("the walker does not know V8 ") + v8::V8::GetVersion();
  if (!order.options.whyUnproven.empty()) return order.options.whyUnproven;
  if (!order.options.knownObjects)
    return "the program has removed built-ins that the walker's checks need";
  if (order.destination.knownCode && !walker::Pseudonyms::areAvailable())
    return "the walker redacts with OpenSSL, which this Node lacks";
  return {};
}

std::unique_ptr<Engine> makeWalkerEngine(Mailbox& mailbox, const SnapshotOrder& order) {
  return std::make_unique<WalkerEngine>(mailbox, order);
}

}  // namespace heapline

#else

namespace heapline {

std::string whyNoWalker(const SnapshotOrder&) {
  return "the walker runs only on Linux and macOS, on x64 or arm64, and without pointer "
         "compression";
}
std::unique_ptr<Engine> makeWalkerEngine(Mailbox&, const SnapshotOrder&) { return nullptr; }

}  // namespace heapline

#endif

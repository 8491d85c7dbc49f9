#include "walker/mark/roots.h"

#include <algorithm>
#include <vector>

#include "walker/failed_check.h"

namespace heapline::walker {
namespace {

constexpr size_t kMinRootsInTable = 500;
constexpr size_t kBuiltinsWithinBytes = size_t{64} << 10U;
// Every walk of one of V8's lists is bounded, so that a misread link cannot loop for ever.
constexpr size_t kMaxBlocks = size_t{1} << 22U;

// A block has 256 nodes, then the next block, its owner and its space.
namespace global_handle {
constexpr size_t kNodeBytes = 32, kIndex = 10, kState = 11, kParameter = 16;
constexpr size_t kNext = 256 * kNodeBytes, kOwner = kNext + 8, kSpace = kNext + 16;
uint8_t stateOf(Address node) { return load<uint8_t>(node + kState) & 3U; }
}  // namespace global_handle

// A block has a header that starts with the previous and the next one, and then its nodes.
namespace traced_handle {
constexpr size_t kNodeBytes = 16, kIndex = 10, kFlags = 12, kNext = 8;
}  // namespace traced_handle

AddressRange vectorAt(Address at) { return {load(at), load(at + kWordBytes)}; }

}  // namespace

Roots::Roots(const ObjectReader& reader) : reader_(reader), handover_(reader.handover) {
  addTables();
  addStartupCache();
  forEachGlobalHandleLike(handover_.handles.strong,
                          [&](Address node) { add(RootGroup::kGlobalHandles, load(node)); });
  addEternalHandles();
  addTracedHandles();
  addHandleScopes();
  addStack();
}

void Roots::add(RootGroup group, Word word) {
  if (reader_.isObject(word)) groups_[static_cast<size_t>(group)].push_back(word);
}

void Roots::addSlots(RootGroup group, AddressRange slots) {
  for (Address at = slots.start; at < slots.end; at += kWordBytes) add(group, load(at));
}

bool Roots::canRead(Address start, size_t bytes) const {
  return start % kWordBytes == 0 && reader_.space.canRead(start, bytes);
}

// The first of the isolate's own fields that matches, or 0.
template <typename Matches>
Address Roots::findInIsolate(Matches matches) const {
  for (Address at = handover_.isolate;
       at < handover_.isolate + kIsolateBytes && canRead(at, 2 * kWordBytes); at += kWordBytes) {
    if (matches(at)) return at;
  }
  return 0;
}

// The roots' table ends at the first word that is neither an object nor a small integer. The table
// of built-in code comes soon after it.
void Roots::addTables() {
  Address end = handover_.rootsTable;
  while (reader_.isObject(load(end)) || load<uint32_t>(end) == 0) end += kWordBytes;
  addSlots(RootGroup::kStrong, {handover_.rootsTable, end});
  check(in(RootGroup::kStrong).size() >= kMinRootsInTable, "the table of roots is too short");
  for (Address at = end; at < end + kBuiltinsWithinBytes && canRead(at); at += kWordBytes) {
    if (reader_.is(load(at), Kind::kCode)) add(RootGroup::kStrong, load(at));
  }
  if (handover_.layout.asyncContextPrecedesRoots)
    add(RootGroup::kStack, load(handover_.rootsTable - kWordBytes));
  addSlots(RootGroup::kStack, handover_.threadState);
}

// A vector of objects that ends in `undefined`. Nothing but V8's and Node's own code is in it, so
// it is no loss if there is none.
void Roots::addStartupCache() {
  const Address found = findInIsolate([&](Address at) {
    const auto [start, end] = vectorAt(at);
    return end > start + kWordBytes && end % kWordBytes == 0 && canRead(start, end - start) &&
           load(end - kWordBytes) == handover_.values.undefined &&
           std::all_of(pointerTo<const Word>(start), pointerTo<const Word>(end),
                       [&](Word word) { return reader_.isObject(word); });
  });
  if (found != 0) addSlots(RootGroup::kStartupCache, vectorAt(found));
}

template <typename Visit>
void Roots::forEachGlobalHandleLike(Address example, Visit visit) const {
  using namespace global_handle;
  const char* finding = "the global handles are not laid out as expected";
  const Address fresh = handover_.handles.strong;
  const Address ownBlock = fresh - kNodeBytes * load<uint8_t>(fresh + kIndex);
  check(stateOf(fresh) != stateOf(handover_.handles.weak) && canRead(ownBlock, kSpace + kWordBytes),
        finding);
  const Address space = load(ownBlock + kSpace);  // Its owner, then its first block.
  check(canRead(space, 2 * kWordBytes) && load(space) == load(ownBlock + kOwner), finding);
  size_t blocks = 0;
  for (Address block = load(space + kWordBytes); block != 0; block = load(block + kNext)) {
    check(canRead(block, kOwner) && blocks++ < kMaxBlocks, finding);
    for (Address node = block; node < block + kNext; node += kNodeBytes) {
      if (stateOf(node) == stateOf(example)) visit(node);
    }
  }
}

void Roots::forEachWeakHandle(const std::function<void(Address, Address)>& visit) const {
  forEachGlobalHandleLike(handover_.handles.weak, [&](Address node) {
    visit(node, load(node + global_handle::kParameter));
  });
}

// Whether a list has only the addresses of blocks of this size, with the handle in the last one.
// Every block is checked, because some other record in the isolate can end like that by chance.
bool Roots::areBlocksEndingIn(AddressRange list, size_t blockBytes, Address handle) const {
  return list.end > list.start && canRead(list.start, list.end - list.start) &&
         handle - load(list.end - kWordBytes) < blockBytes &&
         std::all_of(pointerTo<const Address>(list.start), pointerTo<const Address>(list.end),
                     [&](Address block) { return canRead(block, blockBytes); });
}

// Some field of the isolate points at a record with the number of eternal handles, and then a
// vector of their blocks. The fresh handle has to be in the last block.
void Roots::addEternalHandles() {
  constexpr size_t kBlockSlots = 256;
  const Address found = findInIsolate([&](Address at) {
    if (!canRead(load(at), 3 * kWordBytes)) return false;
    const size_t blocks = (load<uint32_t>(load(at)) + kBlockSlots - 1) / kBlockSlots;
    const AddressRange list = vectorAt(load(at) + kWordBytes);
    return list.end - list.start == blocks * kWordBytes &&
           areBlocksEndingIn(list, kBlockSlots * kWordBytes, handover_.handles.eternal);
  });
  check(found != 0, "the eternal handles are not in the isolate");
  const Address blocks = load(load(found) + kWordBytes);
  for (size_t at = 0; at < load<uint32_t>(load(found)); at++) {
    const Address block = load(blocks + at / kBlockSlots * kWordBytes);
    add(RootGroup::kEternalHandles, load(block + at % kBlockSlots * kWordBytes));
  }
}

// Some field of the isolate points at a record that has the isolate's address, and then a list of
// blocks, its capacity and its length. The fresh handle has to be in the last block.
void Roots::addHandleScopes() {
  constexpr size_t kBlockBytes = 1022 * kWordBytes;
  const auto blocksOf = [](Address record) {
    const Address list = load(record + kWordBytes);
    return AddressRange{list, list + load(record + 3 * kWordBytes) * kWordBytes};
  };
  const Address found = findInIsolate([&](Address at) {
    if (!canRead(load(at), 4 * kWordBytes)) return false;
    const auto [isolate, list, capacity, length] = load<std::array<Word, 4>>(load(at));
    return isolate == handover_.isolate && length <= capacity && capacity < kMaxBlocks &&
           areBlocksEndingIn(blocksOf(load(at)), kBlockBytes, handover_.handles.local);
  });
  check(found != 0, "the handle scopes are not in the isolate");
  const auto [start, end] = blocksOf(load(found));
  for (Address at = start; at < end; at += kWordBytes) {
    const bool isLast = at + kWordBytes == end;
    addSlots(RootGroup::kHandleScope,
             {load(at), isLast ? handover_.handles.local : load(at) + kBlockBytes});
  }
}

std::set<Address> Roots::listTracedHandles() const {
  using namespace traced_handle;
  const char* finding = "the traced handles are not laid out as expected";
  const TracedBlockLayout& layout = handover_.layout.tracedBlock;
  const Address fresh = handover_.handles.traced;
  Address block = fresh - kNodeBytes * load<uint16_t>(fresh + kIndex) - layout.headerBytes;
  // The first block's `prev` is null, or points at the list's head in the isolate.
  for (size_t blocks = 0;; block = load(block) - layout.previousPointsAt) {
    check(canRead(block, layout.headerBytes) && blocks++ < kMaxBlocks, finding);
    if (load(block) == 0 || load(block) - handover_.isolate < kIsolateBytes) break;
  }
  std::set<Address> handles;
  for (size_t blocks = 0; block != 0; block = load(block + kNext)) {
    check(canRead(block, layout.headerBytes) && blocks++ < kMaxBlocks, finding);
    const Address first = block + layout.headerBytes;
    const size_t bytes = kNodeBytes * load<uint16_t>(block + layout.capacityOffset);
    check(canRead(first, bytes), finding);
    for (Address node = first; node < first + bytes; node += kNodeBytes) {
      if ((load<uint8_t>(node + kFlags) & 1U) != 0) handles.insert(node);
    }
  }
  check(handles.contains(fresh), finding);
  return handles;
}

// Taken as roots, the handles in a `vm` context's C++ object would keep every dead context alive.
// Such an object is known by having a handle to its own wrapper.
void Roots::addTracedHandles() {
  const std::set<Address> handles = listTracedHandles();
  std::set<Address> owned;
  for (const Address handle : handles) {
    const Word wrapper = load(handle);
    if (!handover_.layout.wrappersOwnTracedHandles || !reader_.is(wrapper, Kind::kWrapper))
      continue;
    // cppgc's header is the word before the object, and ends in the size of both in words.
    const Address object = field(wrapper, offset::kWrappedObject);
    const size_t words = canRead(object - kWordBytes) ? load<uint16_t>(object - 2) >> 1U : 0;
    if (words < 2 || !canRead(object, (words - 1) * kWordBytes)) continue;
    const std::span members(pointerTo<const Address>(object), words - 1);
    if (std::find(members.begin(), members.end(), handle) == members.end()) continue;
    for (const Address member : members) {
      if (handles.contains(member) && owned.insert(member).second && member != handle)
        heldByWrappers_.emplace(wrapper, load(member));
    }
  }
  for (const Address handle : handles) {
    if (!owned.contains(handle)) add(RootGroup::kTracedHandles, load(handle));
  }
}

// C++ holds objects only through handles, and its frames have much stale data. So only the frames
// of generated code are read. Where the chain of frames ends, as it can in an addon that was built
// without frame pointers, all the rest is read.
void Roots::addStack() {
  const auto isGenerated = [&](Address code) {
    return !reader_.space.isInFile(code) ||
           std::any_of(handover_.generatedCode.begin(), handover_.generatedCode.end(),
                       [&](AddressRange range) { return range.contains(code); });
  };
  const Address end = handover_.stack.end;
  Address frame = handover_.stack.start;
  for (Address caller = 0;
       (caller = load(frame)) > frame && caller < end - kWordBytes && caller % kWordBytes == 0;
       frame = caller) {
    if (isGenerated(withoutSignature(load(frame + kWordBytes))))
      addSlots(RootGroup::kStack, {frame + 2 * kWordBytes, caller});
  }
  addSlots(RootGroup::kStack, {frame, end});
}

// After its first word, a queue has its length, its capacity, its start, and a ring of tasks.
void Roots::addMicrotasks(Address queue) {
  if (!canRead(queue, 5 * kWordBytes) || !queues_.insert(queue).second) return;
  const auto [length, capacity, start, ring] = load<std::array<Word, 4>>(queue + kWordBytes);
  if (length > capacity || !canRead(ring, capacity * kWordBytes)) return;
  for (size_t at = 0; at < length; at++)
    add(RootGroup::kMicrotasks, load(ring + (start + at) % capacity * kWordBytes));
}

}  // namespace heapline::walker

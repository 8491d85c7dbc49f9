#include "walker/mark/spare_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace heapline::walker {
namespace {

// Releases the whole pages within a range.
void release(AddressRange range) {
  static const auto pageBytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const Address start = (range.start + pageBytes - 1) / pageBytes * pageBytes;
  const Address end = range.end / pageBytes * pageBytes;
  if (start < end) madvise(pointerTo<void>(start), end - start, MADV_DONTNEED);
}

// Calls visit(range) for the stretches of addresses in which nothing is alive, in their order.
template <typename Visit>
void forEachGap(const LiveHeap& heap, Visit visit) {
  Address liveUntil = 0;
  Word last = 0;
  const auto reach = [&](Address start) {
    if (start - liveUntil < Slice::kPageBytes) return;  // Spares a look at the object's size.
    if (last != 0) liveUntil = startOf(last) + heap.reader.extentOf(last).bytes;
    if (liveUntil < start) visit(AddressRange{liveUntil, start});
  };
  for (const auto& slice : heap.live.slices()) {
    for (size_t block = 0; block < Slice::kBlocks; block++) {
      if (slice->marks[block] == 0) continue;
      reach(slice->base + block * Slice::kBlockBytes);
      last = slice->lastIn(block);
      liveUntil = startOf(last);
    }
  }
  reach(UINTPTR_MAX);
}

}  // namespace

void releaseBufferContents(const LiveHeap& heap) {
  if (!heap.reader.handover.releasesMemory) return;
  const Offsets& offsets = heap.reader.offsets;
  heap.forEach(Kind::kArrayBuffer, [&](Word buffer) {
    const Address data = field(buffer, offsets.bufferData);
    release({data, data + field(buffer, offsets.bufferBytes)});
  });
}

void releaseSparePages(const LiveHeap& heap) {
  if (!heap.reader.handover.releasesMemory) return;
  // Only V8's own pages are released, since the child's malloc has memory between them. That
  // includes the heaps of other threads, in which nothing is marked.
  std::span<const AddressRange> pages = heap.reader.handover.v8Pages;
  const AddressRange stillNeeded = heap.reader.dispatchTable();
  forEachGap(heap, [&](AddressRange gap) {
    while (!pages.empty() && pages.front().end <= gap.start) pages = pages.subspan(1);
    for (const AddressRange range : pages) {
      if (range.start >= gap.end) break;
      const AddressRange spare{std::max(range.start, gap.start), std::min(range.end, gap.end)};
      // Where V8 has unmapped a page since it was listed, the marks themselves can be by now.
      if ((range.end <= stillNeeded.start || range.start >= stillNeeded.end) &&
          heap.space.canRead(spare.start, spare.end - spare.start))
        release(spare);
    }
  });
}

}  // namespace heapline::walker

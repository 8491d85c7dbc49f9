#include "walker/layout/address_space.h"

#include <malloc.h>

#include <algorithm>
#include <climits>

#include "walker/failed_check.h"

namespace heapline::walker {
namespace {

bool covers(const std::vector<AddressRange>& ranges, Address start, size_t bytes) {
  const auto range = std::partition_point(ranges.begin(), ranges.end(),
                                          [&](AddressRange one) { return one.end <= start; });
  return range != ranges.end() && range->start <= start && bytes <= range->end - start;
}

}  // namespace

AddressSpace::AddressSpace() {
  // The list must stay true, and malloc would give the end of its heap back when the walker frees.
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  const bool isListed = forEachMapping("/proc/self/maps", [&](const Mapping& mapping) {
    if (mapping.isReadable) append(readable_, mapping.range);
    if (!mapping.isAnonymous) append(files_, mapping.range);
  });
  check(isListed, "/proc/self/maps cannot be read");
}

bool AddressSpace::canRead(Address start, size_t bytes) const {
  return covers(readable_, start, bytes);
}

bool AddressSpace::isInFile(Address address) const { return covers(files_, address, 1); }

}  // namespace heapline::walker

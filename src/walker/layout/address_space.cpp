#include "walker/layout/address_space.h"

#include <algorithm>

#include "core/system/host.h"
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
  const bool isListed = forEachMapping([&](const Mapping& mapping) {
    if (mapping.isReadable) append(readable_, mapping.range);
    if (!mapping.isAnonymous) append(files_, mapping.range);
  });
  check(isListed, "the system does not list this process's memory");
}

bool AddressSpace::canRead(Address start, size_t bytes) const {
  return covers(readable_, start, bytes);
}

bool AddressSpace::isInFile(Address address) const { return covers(files_, address, 1); }

}  // namespace heapline::walker

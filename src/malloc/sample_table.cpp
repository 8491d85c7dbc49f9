#include "malloc/sample_table.h"

#include <sys/mman.h>

namespace heapline::native {
namespace {

// Room for some 100,000 samples. Only the pages that are used count.
constexpr size_t kTableBytes = size_t{64} << 20U;

}  // namespace

SampleTable::Mapping::Mapping()
    : start(mmap(nullptr, kTableBytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  if (start == MAP_FAILED) throw std::bad_alloc();
}

SampleTable::Mapping::~Mapping() { munmap(start, kTableBytes); }

SampleTable::SampleTable()
    : arena_(mapping_.start, kTableBytes, std::pmr::null_memory_resource()) {}

void SampleTable::insert(SampleKey key, const Sample& figures,
                         std::span<const Address> returnAddresses,
                         std::span<const Address> functions) {
  Sample sample{figures.ordinal,
                figures.bytes,
                figures.weight,
                figures.inode,
                {returnAddresses.begin(), returnAddresses.end(), &pool_},
                {functions.begin(), functions.end(), &pool_},
                functions.empty() ? nullptr : figures.thread};
  if (sample.thread != nullptr) unnamed_.insert(key);
  samples_.emplace(key, std::move(sample));
}

void SampleTable::add(SampleKey key, const Sample& figures, const CallStack& stack) {
  insert(key, figures, stack.returnAddresses(), stack.functions());
}

bool SampleTable::remove(SampleKey key) {
  unnamed_.erase(key);
  return samples_.erase(key) > 0;
}

bool SampleTable::unmap(NativeKind kind, AddressRange range) {
  for (bool hasRemoved = false;; hasRemoved = true) {
    auto last = samples_.lower_bound({kind, range.end});
    if (last == samples_.begin() || (--last)->first.kind != kind) return hasRemoved;
    const AddressRange old{last->first.number, last->first.number + last->second.bytes};
    if (old.end <= range.start) return hasRemoved;
    Sample sample = std::move(last->second);
    remove(last->first);
    for (const AddressRange rest : {AddressRange{old.start, range.start}, {range.end, old.end}}) {
      sample.bytes = rest.end - rest.start;
      if (rest.end > rest.start)
        insert({kind, rest.start}, sample, sample.returnAddresses, sample.functions);
    }
  }
}

Sample* SampleTable::find(SampleKey key, uint64_t ordinal) {
  const auto found = samples_.find(key);
  return found != samples_.end() && found->second.ordinal == ordinal ? &found->second : nullptr;
}

std::vector<std::pair<SampleKey, Sample>> SampleTable::takeUnnamed(const JavaScriptThread* thread) {
  std::vector<std::pair<SampleKey, Sample>> taken;
  std::erase_if(unnamed_, [&](SampleKey key) {
    const auto found = samples_.find(key);
    if (found == samples_.end()) return true;
    Sample& sample = found->second;
    if (sample.thread != thread) return false;
    taken.emplace_back(key, sample);
    sample.functions.clear();
    sample.thread = nullptr;
    return true;
  });
  return taken;
}

}  // namespace heapline::native

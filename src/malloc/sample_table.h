// The samples that have not been freed. It is not synchronized: sampling.h has the lock.
//
// It lives in a mapping of its own. So it can be changed from inside a hook, adds nothing to
// malloc's figures, and goes back to the system as a whole.
#pragma once

#include <map>
#include <memory_resource>
#include <set>
#include <utility>
#include <vector>

#include "core/graph/native_profile.h"
#include "malloc/call_stack.h"

namespace heapline::native {

struct SampleKey {
  NativeKind kind;
  Address number;  // An address, a descriptor, a pid, or a thread's place among those started.

  bool operator<(const SampleKey& other) const {
    return std::pair(kind, number) < std::pair(other.kind, other.number);
  }
};

struct Sample {
  uint64_t ordinal = 0;
  uint64_t bytes = 0;
  double weight = 0;   // For how many like it this one stands.
  uint64_t inode = 0;  // Tells a descriptor from a later one with its number.
  std::pmr::vector<Address> returnAddresses;
  // While `thread` is set, tagged pointers to functions on that thread's heap. After that, the
  // numbers that numberOfFunction() has given them.
  std::pmr::vector<Address> functions;
  const JavaScriptThread* thread = nullptr;
};

class SampleTable {
 public:
  using Samples = std::pmr::map<SampleKey, Sample>;

  SampleTable();
  SampleTable(const SampleTable&) = delete;
  SampleTable& operator=(const SampleTable&) = delete;
  ~SampleTable() = default;

  // Throws std::bad_alloc when the table is full.
  void add(SampleKey key, const Sample& figures, const CallStack& stack);
  bool remove(SampleKey key);
  // Removes the range from the sampled mappings. What is left of a mapping on either side stays.
  // Returns whether any sample was touched.
  bool unmap(NativeKind kind, AddressRange range);

  [[nodiscard]] const Samples& samples() const { return samples_; }
  // Null if it has been freed since it had this ordinal.
  Sample* find(SampleKey key, uint64_t ordinal);
  // The samples whose functions are still pointers into this thread's heap. Each comes just once.
  std::vector<std::pair<SampleKey, Sample>> takeUnnamed(const JavaScriptThread* thread);

 private:
  struct Mapping {
    Mapping();
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();
    void* start;
  };

  void insert(SampleKey key, const Sample& figures, std::span<const Address> returnAddresses,
              std::span<const Address> functions);

  Mapping mapping_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unsynchronized_pool_resource pool_{&arena_};
  Samples samples_{&pool_};
  std::pmr::set<SampleKey> unnamed_{&pool_};
};

}  // namespace heapline::native

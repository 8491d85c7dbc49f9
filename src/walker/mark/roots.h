// What keeps objects alive from outside the heap.
//
// Left out, since they hold nothing of the program's for long: the compilation cache, the handles
// of background compilers and of the debugger, and cppgc's own roots.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <set>

#include "walker/layout/object_reader.h"

namespace heapline::walker {

// From kHandleScope on, a group can have a stale pointer to an object that is dead.
enum class RootGroup : uint8_t {
  kStrong,
  kStartupCache,
  kGlobalHandles,
  kEternalHandles,
  kTracedHandles,
  kMicrotasks,
  kHandleScope,
  kStack,
  kCount,
};

// In that order, as V8's own snapshots call them.
constexpr std::array<const char*, static_cast<size_t>(RootGroup::kCount)> kRootGroupNames{
    "(Strong roots)",   "(Startup object cache)", "(Global handles)", "(Eternal handles)",
    "(Traced handles)", "(Micro tasks)",          "(Handle scope)",   "(Stack roots)"};

class Roots {
 public:
  // Finds all but the microtasks.
  explicit Roots(const ObjectReader& reader);

  // Each native context that is alive leads to a queue, and most lead to the same.
  void addMicrotasks(Address queue);

  [[nodiscard]] const std::deque<Word>& in(RootGroup group) const {
    return groups_[static_cast<size_t>(group)];
  }

  // What a wrapper's cppgc object holds. That lives as long as the wrapper does, and is no root.
  template <typename Visit>
  void forEachHeldBy(Word wrapper, Visit&& visit) const {
    const auto [first, end] = heldByWrappers_.equal_range(wrapper);
    for (auto held = first; held != end; ++held) visit(held->second);
  }

  // Calls visit(its slot, the parameter of its callback).
  void forEachWeakHandle(const std::function<void(Address, Address)>& visit) const;

 private:
  void add(RootGroup group, Word word);
  void addSlots(RootGroup group, AddressRange slots);
  [[nodiscard]] bool canRead(Address start, size_t bytes = kWordBytes) const;
  template <typename Matches>
  Address findInIsolate(Matches matches) const;

  void addTables();
  void addStartupCache();
  template <typename Visit>
  void forEachGlobalHandleLike(Address example, Visit visit) const;
  [[nodiscard]] bool areBlocksEndingIn(AddressRange list, size_t blockBytes, Address handle) const;
  void addEternalHandles();
  void addHandleScopes();
  [[nodiscard]] std::set<Address> listTracedHandles() const;
  void addTracedHandles();
  void addStack();

  const ObjectReader& reader_;
  const Handover& handover_;
  std::array<std::deque<Word>, static_cast<size_t>(RootGroup::kCount)> groups_;
  std::multimap<Word, Word> heldByWrappers_;
  std::set<Address> queues_;
};

}  // namespace heapline::walker

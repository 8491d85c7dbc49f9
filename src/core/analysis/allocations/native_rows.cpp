#include "core/analysis/allocations/native_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace heapline {
namespace {

constexpr size_t kMaxRowsOfKind = 600;
constexpr std::array<std::string_view, 3> kRecorders = {
    "v8::internal::SamplingHeapProfiler::", "v8::internal::AllocationTracker::",
    "v8::internal::HeapObjectsMap::"};

// Returns only the frames that the given stack of some row uses, and renumbers those stacks to
// match.
template <typename Item>
std::vector<Item> keepUsed(const std::vector<Item>& items, std::vector<NativeProfile::Row>& rows,
                           std::vector<uint32_t> NativeProfile::Row::*stack) {
  std::vector<Item> used;
  std::map<uint32_t, uint32_t> numbers;
  for (NativeProfile::Row& row : rows) {
    for (uint32_t& number : row.*stack) {
      const auto [found, isNew] = numbers.try_emplace(number, static_cast<uint32_t>(used.size()));
      if (isNew) used.push_back(items[number]);
      number = found->second;
    }
  }
  return used;
}

class CallTree {
 public:
  explicit CallTree(std::vector<AllocationProfile::Call> calls)
      : calls_(std::move(calls)), callees_(calls_.size()) {
    for (size_t at = 0; at < calls_.size(); at++) {
      if (at > 0) callees_[calls_[at].parent].push_back(at);
      lastId_ = std::max(lastId_, calls_[at].id);
    }
  }

  size_t calleeOf(size_t caller, const Frame& frame) {
    for (const size_t callee : callees_[caller]) {
      if (calls_[callee].frame == frame) return callee;
    }
    callees_[caller].push_back(calls_.size());
    callees_.emplace_back();
    calls_.push_back({.frame = frame, .id = ++lastId_});
    return calls_.size() - 1;
  }

  void charge(size_t call, double bytes) { calls_[call].selfBytes += std::llround(bytes); }

  std::vector<AllocationProfile::Call> depthFirst() && {
    std::vector<AllocationProfile::Call> ordered;
    for (std::vector<std::pair<size_t, int32_t>> pending{{0, -1}}; !pending.empty();) {
      const auto [at, parent] = pending.back();
      pending.pop_back();
      for (const size_t callee : callees_[at])
        pending.emplace_back(callee, static_cast<int32_t>(ordered.size()));
      ordered.emplace_back(std::move(calls_[at])).parent = parent;
    }
    return ordered;
  }

 private:
  std::vector<AllocationProfile::Call> calls_;
  std::vector<std::vector<size_t>> callees_;
  uint32_t lastId_ = 0;
};

}  // namespace

NativeProfile withoutOwnRows(NativeProfile profile, std::string_view ownFolder) {
  const auto isOwn = [&](uint32_t at) { return profile.frames[at].file.starts_with(ownFolder); };
  const auto isProgram = [&](uint32_t at) { return profile.frames[at].isProgram(); };
  const auto isRecorder = [&](uint32_t at) {
    return std::ranges::any_of(kRecorders, [&](std::string_view prefix) {
      return profile.nativeFrames[at].symbol.starts_with(prefix);
    });
  };
  std::ranges::stable_sort(profile.rows, std::greater(), &NativeProfile::Row::amount);
  std::vector<NativeProfile::Row> kept;
  std::map<NativeKind, size_t> counts;
  for (NativeProfile::Row& row : profile.rows) {
    const auto own = std::ranges::find_if(row.stack, isOwn);
    if (own != row.stack.end() && std::none_of(row.stack.begin(), own, isProgram)) continue;
    row.stack.erase(own, row.stack.end());
    if (row.amount > 0 && std::ranges::none_of(row.nativeStack, isRecorder) &&
        ++counts[row.kind] <= kMaxRowsOfKind)
      kept.push_back(std::move(row));
  }
  profile.rows = std::move(kept);
  profile.frames = keepUsed(profile.frames, profile.rows, &NativeProfile::Row::stack);
  profile.nativeFrames =
      keepUsed(profile.nativeFrames, profile.rows, &NativeProfile::Row::nativeStack);
  return profile;
}

void addNativeMemory(AllocationProfile& profile, const NativeProfile& native) {
  if (profile.calls.empty()) return;
  CallTree tree(std::move(profile.calls));
  for (const NativeProfile::Row& row : native.rows) {
    if (!isMemory(row.kind)) continue;
    size_t call = 0;
    for (auto at = row.stack.rbegin(); at != row.stack.rend(); ++at)
      call = tree.calleeOf(call, native.frames[*at]);
    for (auto at = row.nativeStack.rbegin(); at != row.nativeStack.rend(); ++at) {
      const auto& [symbol, module, offset] = native.nativeFrames[*at];
      call = tree.calleeOf(call, {symbol + " [" + module.substr(module.rfind('/') + 1) + "]"});
    }
    tree.charge(call, row.amount);
  }
  profile.calls = std::move(tree).depthFirst();
}

}  // namespace heapline

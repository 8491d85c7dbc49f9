#include "core/analysis/allocations/allocations.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/error.h"
#include "core/graph/allocation_profile.h"

namespace heapline {

uint32_t callOf(const HeapGraph& graph, Node node) {
  return graph.traces.callOfNode.empty() ? kNone : graph.traces.callOfNode[node];
}

Stack stackOfCall(const HeapGraph& graph, uint32_t call) {
  const Traces& traces = graph.traces;
  Stack stack;
  // The call without a parent is V8's "(root)", which is no function.
  for (; call != kNone && traces.calls[call].parent != kNone; call = traces.calls[call].parent) {
    stack.push_back(traces.frames[traces.calls[call].frame]);
  }
  return stack;
}

std::vector<uint32_t> chargedFrames(const HeapGraph& graph, std::string_view ownFolder) {
  const Traces& traces = graph.traces;
  if (traces.frames.empty()) {
    throw Error("NO_STACKS",
                "This heap was recorded without allocation stacks. Record with startTracking({ "
                "stacks: true }), or ask for classes() instead.");
  }
  // V8 lists a function again if it has been compiled again.
  std::map<std::tuple<std::string_view, std::string_view, uint32_t, uint32_t>, uint32_t>
      firstOfKind;
  std::vector<uint32_t> canonical;
  for (const Frame& frame : traces.frames) {
    const auto at = static_cast<uint32_t>(canonical.size());
    canonical.push_back(
        firstOfKind.try_emplace({frame.functionName, frame.file, frame.line, frame.column}, at)
            .first->second);
  }
  const auto rank = [&](uint32_t frame) {
    return traces.frames[frame].isProgram() ? 2 : traces.frames[frame].file.empty() ? 0 : 1;
  };
  std::vector<uint32_t> charged;
  for (const Traces::Call& call : traces.calls) {
    const bool inherits = call.parent != kNone && rank(charged[call.parent]) > rank(call.frame);
    charged.push_back(inherits ? charged[call.parent] : canonical[call.frame]);
  }
  for (uint32_t& frame : charged) {
    if (!ownFolder.empty() && traces.frames[frame].file.starts_with(ownFolder)) frame = kNone;
  }
  return charged;
}

StackShares::StackShares(const HeapGraph& graph) : graph_(graph) {
  if (graph.samplingInterval() == 0) return;
  weightOfCall_.resize(graph.traces.calls.size());
  for (const Node node : graph.nodes()) {
    if (const uint32_t call = callOf(graph, node); call != kNone)
      weightOfCall_[call] += weightOf(node);
  }
}

double StackShares::weightOf(Node sampled) const {
  const uint64_t bytes = std::max<uint64_t>(1, graph_.nodeBytes[sampled]);
  return static_cast<double>(bytes) *
         objectsPerSample(bytes, static_cast<double>(graph_.samplingInterval()));
}

StackShares::Share StackShares::of(Node node, Node origin) const {
  const uint32_t call = callOf(graph_, origin);
  if (call == kNone) return {};
  if (weightOfCall_.empty()) return {origin == node ? 1U : 0U, graph_.nodeBytes[node]};
  if (origin != node) return {};
  const auto part = [&](uint32_t total) {
    return static_cast<uint64_t>(std::ceil(total * weightOf(node) / weightOfCall_[call]));
  };
  return {part(graph_.traces.calls[call].count), part(graph_.traces.calls[call].bytes)};
}

std::vector<Survivors> rankAllocations(const HeapGraph& graph, const BirthFilter& filter,
                                       GroupBy grouping, std::string_view ownFolder, size_t limit) {
  struct Total {
    uint32_t key = 0;
    uint64_t bytes = 0;
    uint64_t count = 0;
  };
  const std::vector<uint32_t> charged = chargedFrames(graph, ownFolder);
  const StackShares shares(graph);
  const bool byStack = grouping == GroupBy::kStack;
  std::vector<Total> totals(byStack ? charged.size() : graph.traces.frames.size());
  for (const Node node : graph.nodes()) {
    const Node origin = filter.origin(node);
    const uint32_t call = callOf(graph, origin);
    if (call == kNone || charged[call] == kNone || !filter.accepts(node)) continue;
    const uint32_t key = byStack ? call : charged[call];
    const auto share = shares.of(node, origin);
    totals[key] = {key, totals[key].bytes + share.bytes, totals[key].count + share.count};
  }
  std::erase_if(totals, [](const Total& total) { return total.count == 0; });
  std::stable_sort(totals.begin(), totals.end(),
                   [](const Total& a, const Total& b) { return a.bytes > b.bytes; });
  totals.resize(std::min(totals.size(), limit));
  std::vector<Survivors> rows;
  rows.reserve(totals.size());
  for (const Total& total : totals) {
    rows.push_back({byStack ? stackOfCall(graph, total.key) : Stack{graph.traces.frames[total.key]},
                    total.bytes, total.count});
  }
  return rows;
}

}  // namespace heapline

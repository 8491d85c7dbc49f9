#include "core/analysis/paths/paths.h"

#include <algorithm>

#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kMaxPeriod = 12;
constexpr size_t kMinFoldedTimes = 3;
constexpr size_t kMaxLabelBytes = 160;

// A stretch of the path, by positions in it.
struct Shown {
  size_t at;
  size_t period = 0;
  size_t times = 0;
  size_t skipped = 0;
};

// The start says who holds the object, and the end says what it is.
void cutMiddle(std::vector<Shown>& shown) {
  if (shown.size() <= kMaxSteps) return;
  const auto first = shown.begin() + kMaxSteps * 2 / 3;
  const auto last = shown.end() - kMaxSteps / 3;
  last->skipped = last->at - (first - 1)->at - 1;
  shown.erase(first, last);
}

Step stepInto(const HeapPaths& paths, Node node) {
  const Edge edge = paths.tree.via[node];
  const Link link = paths.linkInto(node);
  const bool isVariable = link.kind == Link::Kind::kVariable;
  Step step{node, edgeLabel(paths.heap, paths.tree.parent[node], edge),
            isVariable ? EdgeType::kContext : paths.graph.edgeType[edge]};
  step.isKey = link.kind == Link::Kind::kEntry && !link.name.empty();
  if (isVariable) step.variable = hintAtVariable(paths.heap, paths.tree, node);
  return step;
}

}  // namespace

Node HeapPaths::ownerOf(Node node) const {
  while (node != kRoot && isStorage(graph, node)) node = tree.parent[node];
  return node;
}

std::vector<Repeat> findRepeats(const HeapPaths& paths, std::span<const Node> path,
                                size_t minTimes) {
  // By name alone where there is one, because a list can hold objects of several classes.
  std::vector<uint32_t> links;
  links.reserve(path.size());
  for (const Node node : path) {
    const uint64_t hash = hashLink(paths.linkInto(node));
    links.push_back(static_cast<uint32_t>(hash == kEntryHash ? hashKind(paths.graph, node) : hash));
  }
  std::vector<Repeat> repeats;
  for (size_t first = 0; first < links.size();) {
    Repeat best{first, 1, 1};
    for (size_t period = 1; period <= kMaxPeriod && best.end() - first < kMaxPeriod * minTimes;
         period++) {
      size_t end = first + period;
      while (end < links.size() && links[end] == links[end - period]) end++;
      const Repeat found{first, period, (end - first) / period};
      if (found.times >= minTimes && found.end() > best.end()) best = found;
    }
    if (best.times > 1) repeats.push_back(best);
    first = best.end();
  }
  return repeats;
}

std::vector<Frame> functionsHolding(const Heap& heap, Node stack, Node node) {
  const HeapGraph& graph = heap.graph;
  std::vector<Frame> functions;
  bool isInFrame = false;
  Node previous = kRoot;
  for (const Edge edge : graph.edges(stack)) {
    const Node target = graph.edgeTarget[edge];
    const bool endsFrame = graph.nodeType[previous] == NodeType::kClosure &&
                           (isScope(graph, target) || isNativeContext(graph, target));
    const auto origin = endsFrame && std::exchange(isInFrame, false)
                            ? heap.scripts().originOf(previous)
                            : std::nullopt;
    if (origin) functions.push_back(*origin);
    isInFrame |= target == node;
    previous = target;
  }
  return functions;
}

std::string edgeLabel(const Heap& heap, Node source, Edge edge) {
  if (heap.weakMapPairs.find(edge) != nullptr) return "(WeakMap value)";
  const Link link = describeLink(heap.graph, source, edge);
  return shorten(link.name.empty() ? heap.graph.edgeLabel(edge) : std::string(link.name),
                 kMaxLabelBytes);
}

std::vector<Step> foldedPath(const HeapPaths& paths, Node node) {
  const std::vector<Node> path = paths.tree.pathTo(node);
  std::vector<Shown> shown;
  size_t at = 0;
  for (const Repeat& repeat : findRepeats(paths, path, kMinFoldedTimes)) {
    for (; at < repeat.first; at++) shown.push_back({at});
    for (at = repeat.end() - repeat.period; at < repeat.end(); at++) shown.push_back({at});
    shown.back().period = repeat.period;
    shown.back().times = repeat.times;
  }
  for (; at < path.size(); at++) shown.push_back({at});
  cutMiddle(shown);

  std::vector<Step> steps;
  for (const Shown& one : shown) {
    Step& step =
        steps.emplace_back(one.at == 0 ? Step{path[0], {}, {}} : stepInto(paths, path[one.at]));
    step.period = one.period;
    step.times = one.times;
    step.skipped = one.skipped;
  }
  return steps;
}

std::vector<Step> stepsBetween(const HeapPaths& paths, Node ancestor, Node node) {
  std::vector<Step> steps;
  for (; node != ancestor; node = paths.tree.parent[node]) steps.push_back(stepInto(paths, node));
  steps.push_back({ancestor, {}, {}});
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace heapline

#include "core/analysis/inspect/selection.h"

#include <map>
#include <set>
#include <unordered_set>

namespace heapline {
namespace {

using StepKind = SelectorStep::Kind;

constexpr size_t kMaxNamesakes = 3;
constexpr size_t kMaxLookedAt = 1000;

// Calls visit(name, scope, value) for the variables of scopes, and for what ES modules export.
template <typename Visit>
void forEachVariable(const HeapGraph& graph, Visit visit) {
  for (const Node node : graph.nodes()) {
    const NodeType type = graph.nodeType[node];
    if (type != NodeType::kObject && type != NodeType::kArray) continue;
    const IndexRange edges = graph.edges(node);
    // A module's table of exports starts with a name and its cell.
    const bool mayBeExports =
        type == NodeType::kArray && edges.size() > 1 &&
        graph.nodeType[graph.edgeTarget[edges.first + 1]] == NodeType::kHidden;
    if (type == NodeType::kArray && !mayBeExports) continue;
    for (const Edge edge : edges) {
      if (!mayBeExports && graph.edgeType[edge] != EdgeType::kContext) continue;
      const Link link = describeLink(graph, node, edge);
      if (link.kind == Link::Kind::kVariable) visit(link.name, node, graph.edgeTarget[edge]);
    }
  }
}

Selection globalsOf(const HeapGraph& graph) {
  Selection globals;
  for (const Edge edge : graph.edges(kRoot)) {
    // Since Node 26, V8's files start at the native contexts.
    const Node ofContext = graph.internalTarget(graph.edgeTarget[edge], "global_object");
    const Node target = ofContext == kNone ? graph.edgeTarget[edge] : ofContext;
    if (isGlobal(graph, target)) globals.items.push_back({{{}, {Value::Kind::kObject, target}}});
  }
  return globals;
}

uint64_t weightOf(const Column<uint64_t>& heldBytes, const Selection& selection) {
  uint64_t bytes = selection.failedStep ? 0 : 1 + selection.items.size();
  for (const Selected& item : selection.items)
    bytes += item.value.node == kNone ? 0 : heldBytes[item.value.node];
  return bytes;
}

std::vector<std::string> classNames(const Heap& heap) {
  std::vector<std::string> names;
  names.reserve(heap.classes.classes.size());
  for (const auto& one : heap.classes.classes) names.push_back(one.name);
  return names;
}

}  // namespace

// One selection for each place in the code that declares such a variable.
std::vector<Selection> Selector::variablesNamed(std::string_view name) const {
  const HeapGraph& graph = heap.graph;
  std::map<Node, Selection> byScope;
  forEachVariable(graph, [&](std::string_view own, Node scope, Node value) {
    if (own != name) return;
    const Node description = graph.internalTarget(scope, "scope_info");
    byScope[description == kNone ? scope : description].items.push_back(
        {{{}, values.of(value)}, scope});
  });
  for (const Selected& global : globalsOf(graph).items) {
    if (const auto value = values.field(global.value.node, name))
      byScope[global.value.node].items.push_back({{{}, *value}, global.value.node});
  }
  std::vector<Selection> found;
  found.reserve(byScope.size());
  for (auto& [scope, selection] : byScope) found.push_back(std::move(selection));
  return found;
}

Selection Selector::instancesOf(std::string_view name) const {
  const HeapGraph& graph = heap.graph;
  std::vector<bool> isWanted;
  for (const auto& one : heap.classes.classes)
    isWanted.push_back(one.name == name || one.name == "Node / " + std::string(name));
  const bool wantsAllPlain = name == "Object";
  Selection found;
  for (const Node node : graph.nodes()) {
    const NodeType type = graph.nodeType[node];
    // A plain object's class is named after its fields, and a group of roots has none.
    const bool goesByName =
        type == NodeType::kSynthetic || (wantsAllPlain && type == NodeType::kObject);
    if (isWanted[heap.classes.ofNode[node]] || (goesByName && graph.name(node) == name))
      found.items.push_back({{{}, values.of(node)}});
  }
  if (found.items.empty()) found.failedStep = 0;
  return found;
}

// Many variables have one name. A report means the one that has most.
Selection Selector::fromName(std::span<const SelectorStep> steps) const {
  const auto filters = std::ranges::find(steps, StepKind::kWhere, &SelectorStep::kind);
  const std::span path(steps.begin(), filters);
  struct Candidate {
    uint64_t bytes;
    Node first;
    Selection found;
  };
  std::vector<Candidate> candidates;
  const auto consider = [&](Selection start) {
    const Node first = start.items.empty() ? kNone : start.items[0].value.node;
    Selection found = through(std::move(start), path, 1);
    candidates.push_back({weightOf(heldBytes_, found), first, std::move(found)});
  };
  for (Selection& variable : variablesNamed(steps[0].name)) consider(std::move(variable));
  // A class has a variable too, but a report that names it means its objects.
  const bool isOnlyClass = std::ranges::all_of(candidates, [&](const Candidate& one) {
    return one.found.failedStep || (path.size() == 1 && one.first != kNone &&
                                    heap.graph.nodeType[one.first] == NodeType::kClosure);
  });
  if (Selection instances = isOnlyClass ? instancesOf(steps[0].name) : Selection();
      !instances.items.empty()) {
    candidates.clear();
    consider(std::move(instances));
  }
  if (candidates.empty()) {
    std::set<std::string_view> variables;
    forEachVariable(heap.graph, [&](std::string_view name, Node, Node) { variables.insert(name); });
    for (const Selected& global : globalsOf(heap.graph).items) {
      for (const Member& field : values.fieldsOf(global.value.node))
        variables.insert(heap.graph.strings[field.key.node]);
    }
    Selection none{.failedStep = 0, .names = classNames(heap)};
    none.names.insert(none.names.end(), variables.begin(), variables.end());
    return none;
  }
  const auto sizeOf = [&](const Candidate& one) {
    return std::pair(one.bytes, one.first == kNone ? 0 : heldBytes_[one.first]);
  };
  std::ranges::stable_sort(candidates, std::greater(), sizeOf);
  std::vector<Node> namesakes;
  for (const auto& [bytes, first, found] : candidates) {
    const bool isOther = first != kNone && first != candidates[0].first && !found.failedStep &&
                         std::ranges::count(namesakes, first) == 0;
    if (isOther && namesakes.size() < kMaxNamesakes) namesakes.push_back(first);
  }
  Selection best = through(std::move(candidates[0].found), steps, path.size());
  best.namedBytes = candidates[0].bytes;
  best.namesakes = std::move(namesakes);
  return best;
}

Selection Selector::select(std::span<const SelectorStep> steps) const {
  const std::string& name = steps[0].name;
  if (steps[0].kind == StepKind::kName) return fromName(steps);
  Selection start;
  if (steps[0].kind == StepKind::kGlobal) start = globalsOf(heap.graph);
  if (steps[0].kind == StepKind::kClass) start = instancesOf(name);
  if (steps[0].kind == StepKind::kId)
    start.items.push_back(
        {{{}, values.of(heap.nodeWithId(static_cast<ObjectId>(std::stoul(name))))}});
  if (start.failedStep) start.names = classNames(heap);
  return through(std::move(start), steps, 1);
}

Selection Selector::through(Selection from, std::span<const SelectorStep> steps,
                            size_t first) const {
  for (size_t at = first; at < steps.size() && !from.failedStep; at++) {
    const SelectorStep& step = steps[at];
    if (step.kind == StepKind::kWhere && !steps[at - 1].selectsEntries())
      from = openedUp(std::move(from));
    Selection next;
    if (step.kind == StepKind::kLeadsTo) next = hangingFrom(from, step.name);
    bool hasPath = false;
    for (size_t done = 0; done < from.items.size(); done++) {
      progress_.poll(done);
      const Selected& item = from.items[done];
      if (step.kind != StepKind::kWhere) {
        addAfter(item, step, next);
      } else if (const auto value = follow(item.value, step.path)) {
        hasPath = true;
        if (values.spell(*value) == step.name) next.items.push_back(item);
      }
    }
    if (next.items.empty() && !from.items.empty() && step.kind != StepKind::kEntries && !hasPath) {
      std::set<std::string_view> names;
      for (const Selected& item :
           std::span(from.items).first(std::min(from.items.size(), kMaxLookedAt))) {
        if (item.value.node == kNone || names.size() > kMaxLookedAt) continue;
        for (const Member& field : values.fieldsOf(item.value.node))
          names.insert(heap.graph.strings[field.key.node]);
      }
      next = {.failedStep = at, .names = {names.begin(), names.end()}};
    }
    from = std::move(next);
  }
  return from;
}

void Selector::addAfter(const Selected& from, const SelectorStep& step, Selection& to) const {
  const Node node = from.value.node;
  if (node == kNone) return;
  const size_t before = to.items.size();
  const auto add = [&](const Member& member) { to.items.push_back({member, node}); };
  if (step.kind == StepKind::kEntries) {
    values.forEachEntry(node, add);
    const uint64_t size = values.isList(node) ? values.sizeOf(node).value_or(0) : 0;
    to.unlisted += size - std::min<uint64_t>(size, to.items.size() - before);
  } else if (step.kind == StepKind::kKey) {
    values.forEachEntry(node, [&](const Member& entry) {
      if (values.spell(entry.key) == step.name) add(entry);
    });
  } else if (step.kind == StepKind::kField) {
    // It keeps the key of the entry that it is in.
    if (const auto value = values.field(node, step.name))
      to.items.push_back({{from.key, *value}, node, false});
  } else if (step.kind == StepKind::kLinks) {
    addLinks(node, step.name, to);
  } else if (step.kind == StepKind::kWeakMapValue) {
    const HeapPaths paths(heap, heap.readablePaths(progress_));
    const auto addValue = [&](const Member& member) { to.items.push_back({member, node, false}); };
    std::vector<Member> ofOthers;
    for (const Edge edge : heap.graph.edges(node)) {
      const WeakMapPairs::Pair* pair = heap.weakMapPairs.find(edge);
      if (pair == nullptr || pair->table == kNone) continue;
      ofOthers.push_back({from.key, values.of(heap.graph.edgeTarget[edge])});
      if (paths.linkInto(paths.ownerOf(pair->table)).name == step.name) addValue(ofOthers.back());
    }
    // A report may have the WeakMap's name from a source map, or none.
    if (to.items.size() == before) std::ranges::for_each(ofOthers, addValue);
  }
}

void Selector::addLinks(Node head, std::string_view link, Selection& to) const {
  std::vector<SelectorStep> path;
  for (size_t start = 0; start <= link.size(); start += path.back().name.size() + 1)
    path.push_back(
        {StepKind::kField, std::string(link.substr(start, link.find('.', start) - start))});
  std::unordered_set<Node> seen;
  for (Node owner = kNone; head != kNone && seen.insert(head).second;) {
    to.items.push_back({{{}, values.of(head)}, owner});
    owner = path.size() == 1 ? head : kNone;
    head = follow(to.items.back().value, path).value_or(Value{}).node;
  }
}

Selection Selector::hangingFrom(const Selection& from, std::string_view name) const {
  const PathTree& tree = heap.readablePaths(progress_);
  std::vector<bool> isBelow(heap.graph.nodeCount());
  for (const Selected& item : from.items) {
    if (item.value.node != kNone) isBelow[item.value.node] = true;
  }
  for (const Node node : tree.order) isBelow[node] = isBelow[node] || isBelow[tree.parent[node]];
  Selection found;
  const auto addBelow = [&](const Selection& named) {
    std::ranges::copy_if(named.items, std::back_inserter(found.items), [&](const Selected& item) {
      return item.value.node != kNone && isBelow[item.value.node];
    });
  };
  std::ranges::for_each(variablesNamed(name), addBelow);
  if (found.items.empty()) addBelow(instancesOf(name));
  return found;
}

std::optional<Value> Selector::follow(Value value, std::span<const SelectorStep> path) const {
  for (const SelectorStep& step : path) {
    if (value.node == kNone) return std::nullopt;
    std::optional<Value> next;
    if (step.kind == StepKind::kField) {
      next = values.field(value.node, step.name);
    } else {
      Selection all;
      addAfter({{{}, value}}, step, all);
      if (!all.items.empty()) next = all.items[0].value;
    }
    if (!next) return std::nullopt;
    value = *next;
  }
  return value;
}

Selection Selector::openedUp(Selection selection) const {
  const Node node = selection.items.size() == 1 ? selection.items[0].value.node : kNone;
  return node != kNone && values.isContainer(node) ? entriesOf(std::move(selection))
                                                   : std::move(selection);
}

Selection Selector::entriesOf(Selection selection) const {
  Selection entries{.namedBytes = selection.namedBytes,
                    .namesakes = std::move(selection.namesakes)};
  addAfter(selection.items[0], {StepKind::kEntries}, entries);
  return entries;
}

std::vector<uint64_t> Selector::bytesOfItems(const Selection& selection) const {
  const PathTree& tree = heap.readablePaths(progress_);
  // By node: 1 + the position of the item that it is, or that it hangs from.
  Column<uint32_t> itemOf(heap.graph.nodeCount());
  for (auto at = static_cast<uint32_t>(selection.items.size()); at > 0; at--) {
    if (const Node node = selection.items[at - 1].value.node; node != kNone) itemOf[node] = at;
  }
  std::vector<uint64_t> bytes(selection.items.size());
  for (const Node node : tree.order) {
    if (itemOf[node] == 0 && tree.rank[node] != PathRank::kInternal)
      itemOf[node] = itemOf[tree.parent[node]];
    if (itemOf[node] != 0) bytes[itemOf[node] - 1] += heap.graph.nodeBytes[node];
  }
  return bytes;
}

}  // namespace heapline

#include "core/analysis/inspect/values.h"

#include <array>
#include <cmath>

#include "core/analysis/paths/links.h"
#include "core/analysis/privacy/redaction.h"
#include "core/analysis/waste/values.h"
#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kMaxTextBytes = 1024;
constexpr int kMaxRopeSteps = 4096;
constexpr int kMaxScopesOut = 4;

Value valueOf(const Scalar& scalar) {
  using enum Value::Kind;
  if (scalar.kind != Scalar::Kind::kConstant) return Value::ofNumber(scalar.value);
  constexpr std::array kKinds{kUndefined, kNull, kTrue, kFalse, kUnknown};
  return {kKinds[std::min(static_cast<size_t>(scalar.value), kKinds.size() - 1)]};
}

bool isFieldEdge(const HeapGraph& graph, Edge edge) {
  return graph.edgeType[edge] == EdgeType::kContext ||
         (graph.edgeType[edge] == EdgeType::kProperty && graph.edgeText(edge) != "__proto__");
}

}  // namespace

Values::Values(const HeapGraph& ownGraph)
    : graph(ownGraph), scalarsAt_(graph.nodeCount()), slotBytes_(waste::Layout(graph).slotBytes()) {
  uint64_t node = 0;
  for (std::span<const uint32_t> left(graph.scalars); !left.empty();) {
    const Scalar one = Scalar::decode(left);
    if (one.key == Scalar::Key::kNextNode && (node += one.position) < graph.nodeCount())
      scalarsAt_[node] = static_cast<uint32_t>(graph.scalars.size() - left.size());
  }
}

Value Values::numberIn(Node node) const {
  Value found{Value::Kind::kUnknown};
  forEachScalar(node, [&](const Scalar& one) {
    if (one.key == Scalar::Key::kPosition) found = valueOf(one);
  });
  // V8 writes a number's text if it is asked to, and newer versions always do.
  const Node text = graph.internalTarget(node, "value");
  if (text != kNone && graph.nodeType[text] == NodeType::kString) {
    const std::string digits(graph.name(text));
    char* end = nullptr;
    const double number = std::strtod(digits.c_str(), &end);
    if (end != digits.c_str()) found = Value::ofNumber(number);
  }
  return found;
}

Value Values::of(Node node) const {
  using enum Value::Kind;
  if (graph.nodeType[node] == NodeType::kNumber) {
    const Value number = numberIn(node);
    return {number.kind, node, number.number};
  }
  if (!waste::isV8Object(graph, node)) return {kObject, node};
  if (graph.name(node).starts_with("system / ") && graph.name(node).ends_with("Cell")) {
    for (const Edge edge : graph.edges(node)) {
      const Node target = graph.edgeTarget[edge];
      const bool isInner = graph.nodeType[target] != NodeType::kShape &&
                           graph.nodeType[target] != NodeType::kCode &&
                           !graph.name(target).starts_with("system / ");
      if (isInner) return of(target);
    }
    return {kUnknown};
  }
  const std::string_view name = waste::spellConstant(graph, node);
  for (const auto& [text, kind] :
       {std::pair("undefined", kUndefined), {"null", kNull}, {"true", kTrue}, {"false", kFalse}}) {
    if (name == text) return {kind};
  }
  return {kObject, node};
}

std::vector<Member> Values::fieldsOf(Node node) const {
  std::vector<std::pair<uint32_t, Member>> numbers;
  forEachScalar(node, [&](const Scalar& one) {
    if (one.key == Scalar::Key::kName)
      numbers.push_back({one.position, {{Value::Kind::kName, one.name}, valueOf(one)}});
  });
  std::ranges::stable_sort(numbers, {}, [](const auto& one) { return one.first; });
  std::vector<Member> fields;
  auto number = numbers.begin();
  for (const Edge edge : graph.edges(node)) {
    if (!isFieldEdge(graph, edge)) continue;
    for (; number != numbers.end() && number->first <= fields.size(); ++number)
      fields.push_back(number->second);
    fields.push_back({{Value::Kind::kName, graph.edgeName[edge]}, of(graph.edgeTarget[edge])});
  }
  for (; number != numbers.end(); ++number) fields.push_back(number->second);
  return fields;
}

std::optional<Value> Values::ownField(Node node, std::string_view name) const {
  // V8 keeps a private field under a symbol.
  const auto isIt = [&](std::string_view text) {
    return text == name || (name.starts_with('#') && text == "<symbol " + std::string(name) + ">");
  };
  for (const Edge edge : graph.edges(node)) {
    if (graph.edgeType[edge] == EdgeType::kElement) continue;
    if (isIt(graph.edgeText(edge)) &&
        (isFieldEdge(graph, edge) || name == "__proto__" || name == "buffer"))
      return of(graph.edgeTarget[edge]);
  }
  std::optional<Value> found;
  forEachScalar(node, [&](const Scalar& one) {
    if (one.key == Scalar::Key::kName && isIt(graph.strings[one.name])) found = valueOf(one);
  });
  return found;
}

std::optional<Value> Values::field(Node node, std::string_view name) const {
  if (const auto own = ownField(node, name)) return own;
  if (name == "length" || name == "size") {
    if (const auto size = sizeOf(node)) return Value::ofNumber(static_cast<double>(*size));
  }
  Node scope =
      graph.nodeType[node] == NodeType::kClosure ? graph.internalTarget(node, "context") : kNone;
  for (int out = 0; scope != kNone && isScope(graph, scope) && out < kMaxScopesOut; out++) {
    if (const auto variable = ownField(scope, name)) return variable;
    scope = graph.internalTarget(scope, "previous");
  }
  return std::nullopt;
}

std::optional<uint64_t> Values::sizeOf(Node node) const {
  std::optional<uint64_t> size;
  forEachScalar(node, [&](const Scalar& one) {
    if (one.kind == Scalar::Kind::kSize) size = static_cast<uint64_t>(one.value);
  });
  return size;
}

Node Values::tableOf(Node node) const {
  return graph.nodeType[node] == NodeType::kObject && !isList(node)
             ? graph.internalTarget(node, "table")
             : kNone;
}

bool Values::isContainer(Node node) const {
  if (isList(node) || tableOf(node) != kNone || graph.name(node) == "TimersList") return true;
  size_t keys = graph.edges(node).size();
  forEachScalar(node, [&](const Scalar&) { keys++; });
  return graph.nodeType[node] == NodeType::kObject && graph.name(node) == "Object" &&
         keys > kMaxPlainFields;
}

bool Values::isList(Node node) const {
  return graph.nodeType[node] == NodeType::kObject && graph.name(node) == "Array";
}

void Values::forEachElement(Node node, const Visit& visit) const {
  std::vector<Member> numbers;
  if (graph.name(node) != "Date") {
    forEachScalar(node, [&](const Scalar& one) {
      if (one.kind == Scalar::Kind::kSize || one.key == Scalar::Key::kName) return;
      const uint32_t index = one.key == Scalar::Key::kIndex ? one.name : one.position;
      numbers.push_back(
          {index == kHiddenIndex ? Value{Value::Kind::kUnknown} : Value::ofNumber(index),
           valueOf(one)});
    });
  }
  auto number = numbers.begin();
  for (const Edge edge : graph.edges(node)) {
    if (graph.edgeType[edge] != EdgeType::kElement) continue;
    for (; number != numbers.end() && number->key.number < graph.edgeName[edge]; ++number)
      visit(*number);
    visit({Value::ofNumber(graph.edgeName[edge]), of(graph.edgeTarget[edge])});
  }
  std::for_each(number, numbers.end(), visit);
}

// A Map's table has a header, a bucket for every two entries, and then for each entry its key, its
// value and a link. A Set's has no values, and a WeakMap's has only the header, keys and values.
void Values::forEachInTable(Node node, Node table, const Visit& visit) const {
  constexpr uint64_t kHeaderSlots = 3;
  const uint64_t slots =
      std::max(graph.nodeBytes[table] / slotBytes_, 2 + kHeaderSlots) - 2 - kHeaderSlots;
  // A subclass has another name, but a table's capacity is a power of two.
  const bool isMap = slots % 7 == 0 && std::has_single_bit(slots / 7);
  const bool isSet = slots % 5 == 0 && std::has_single_bit(slots / 5);
  const uint64_t width = isMap ? 3 : 2;
  const uint64_t first = kHeaderSlots + (isMap ? slots / 7 : isSet ? slots / 5 : 0);
  std::vector<std::pair<uint64_t, Value>> filled;
  for (const Edge edge : graph.edges(table)) {
    const auto slot = isNumbered(graph.edgeType[edge]) ? std::nullopt : slotNumberOf(graph, edge);
    if (slot) filled.emplace_back(*slot, of(graph.edgeTarget[edge]));
  }
  const auto ofEdges = static_cast<ptrdiff_t>(filled.size());
  forEachScalar(node, [&](const Scalar& one) {
    if (one.key == Scalar::Key::kPosition && one.kind != Scalar::Kind::kSize)
      filled.emplace_back(one.position, valueOf(one));
  });
  const auto bySlot = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (!std::is_sorted(filled.begin(), filled.begin() + ofEdges, bySlot))
    std::sort(filled.begin(), filled.begin() + ofEdges, bySlot);
  std::inplace_merge(filled.begin(), filled.begin() + ofEdges, filled.end(), bySlot);
  for (size_t at = 0; at < filled.size();) {
    const uint64_t start = filled[at].first - (filled[at].first - first) % width;
    std::array<Value, 3> parts{{{Value::Kind::kUnknown}, {Value::Kind::kUnknown}}};
    const bool isEntry = filled[at].first >= first;
    do {
      parts[(filled[at].first - first) % width] = filled[at].second;
    } while (++at < filled.size() && isEntry && filled[at].first < start + width);
    const bool isHole =
        parts[0].node != kNone && graph.nodeType[parts[0].node] == NodeType::kHidden;
    if (isEntry && !isHole) visit(isSet ? Member{{}, parts[0]} : Member{parts[0], parts[1]});
  }
}

void Values::forEachEntry(Node node, const Visit& visit) const {
  if (const Node table = tableOf(node); table != kNone) return forEachInTable(node, table, visit);
  if (graph.name(node) == "TimersList") {
    Node timer = node;
    for (Node count = 0; count < graph.nodeCount(); count++) {
      timer = ownField(timer, "_idlePrev").value_or(Value{}).node;
      if (timer == kNone || timer == node) return;
      visit({{}, of(timer)});
    }
  }
  if (isText(graph.nodeType[node])) return;
  forEachElement(node, visit);
  if (!isList(node)) std::ranges::for_each(fieldsOf(node), visit);
}

// A slice is only known by its place in another string, and the file has just the start of that.
std::optional<std::string> Values::textOfSlice(Node node) const {
  const Node parent = graph.internalTarget(node, "parent");
  const auto length = sizeOf(node);
  std::optional<size_t> start;
  forEachScalar(node, [&](const Scalar& one) {
    if (one.kind == Scalar::Kind::kInteger && one.value >= 0)
      start = static_cast<size_t>(one.value);
  });
  if (parent == kNone || !start || !length) return std::nullopt;
  const std::string_view whole = graph.name(parent);
  const bool isAscii = std::ranges::none_of(whole.substr(0, *start + *length),
                                            [](char one) { return (one & 0x80) != 0; });
  if (!isAscii || *start + *length > whole.size()) return std::nullopt;
  return std::string(whole.substr(*start, *length));
}

std::optional<std::string> Values::textOf(Node node) const {
  if (graph.nodeType[node] == NodeType::kString) return std::string(graph.name(node));
  std::optional<std::string> pseudonym;
  forEachScalar(node, [&](const Scalar& one) {
    if (one.position == Scalar::kPseudonym && one.value >= 0 && one.value < 0x1p53)
      pseudonym = kRedacted + ("_" + std::to_string(static_cast<uint64_t>(one.value)));
  });
  if (pseudonym) return pseudonym;
  std::string text;
  std::vector<Node> pending{node};
  for (int step = 0; !pending.empty() && text.size() < kMaxTextBytes; step++) {
    const Node part = pending.back();
    pending.pop_back();
    if (step == kMaxRopeSteps) return std::nullopt;
    if (part == kNone) continue;
    if (graph.nodeType[part] == NodeType::kConsString) {
      pending.push_back(graph.internalTarget(part, "second"));
      pending.push_back(graph.internalTarget(part, "first"));
      continue;
    }
    const auto own = graph.nodeType[part] == NodeType::kSlicedString
                         ? textOfSlice(part)
                         : std::string(graph.name(part));
    if (!own) return std::nullopt;
    text += *own;
  }
  return text;
}

std::optional<std::string> Values::spell(const Value& value) const {
  switch (value.kind) {
    case Value::Kind::kName: return std::string(graph.strings[value.node]);
    case Value::Kind::kUndefined: return "undefined";
    case Value::Kind::kNull: return "null";
    case Value::Kind::kTrue: return "true";
    case Value::Kind::kFalse: return "false";
    case Value::Kind::kNumber: return spellNumber(value.number);
    case Value::Kind::kObject:
      return isText(graph.nodeType[value.node]) ? textOf(value.node) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace heapline

#include "core/analysis/inspect/grouping.h"

#include <map>
#include <unordered_map>

#include "core/analysis/privacy/redaction.h"

namespace heapline {
namespace {

// A beginning is divided further if one way to go on has this part of its keys. Each of the largest
// ways then gets a group, if it has that part of all the keys.
constexpr size_t kDominantOneIn = 3, kNotableOneIn = 100;
constexpr size_t kMostWays = 8;

template <typename Group>
void sortGroups(std::vector<Group>& groups) {
  std::ranges::stable_sort(groups, std::greater(),
                           [](const Group& one) { return std::pair(one.bytes, one.count); });
}

bool isDigitOfKey(char one) { return one >= '0' && one <= '9'; }
bool isLetterOfKey(char one) {
  return ((one | 0x20) >= 'a' && (one | 0x20) <= 'z') || (one & 0x80) != 0;
}

// A word or a number, with the marks after it: `user:`, `12/`.
std::string_view nextToken(std::string_view text) {
  const bool isNumber = !text.empty() && isDigitOfKey(text[0]);
  const auto* end = std::find_if_not(text.data(), text.data() + text.size(),
                                     isNumber ? isDigitOfKey : isLetterOfKey);
  return {text.data(), std::find_if(end, text.data() + text.size(), [](char one) {
            return isDigitOfKey(one) || isLetterOfKey(one);
          })};
}

struct TextKey {
  std::string text;
  uint64_t bytes;
};

void addBeginnings(const std::vector<TextKey>& all, std::vector<NamedGroup>& groups) {
  struct Part {
    std::string_view beginning;
    std::vector<const TextKey*> keys;
  };
  std::vector<Part> open(1);
  for (const TextKey& key : all) open[0].keys.push_back(&key);
  const size_t fewest = std::max<size_t>(2, all.size() / kNotableOneIn);
  while (!open.empty()) {
    const Part part = std::move(open.back());
    open.pop_back();
    const auto tokenOf = [&](const TextKey* key) {
      return nextToken(std::string_view(key->text).substr(part.beginning.size()));
    };
    // Most tokens are ids that occur once, so a sample tells which are worth counting.
    constexpr size_t kSampleSize = 1009;
    const size_t sampled = std::min(part.keys.size(), kSampleSize);
    std::map<std::string_view, size_t> counts;
    for (size_t at = 0; at < sampled; at++)
      counts[tokenOf(
          part.keys[part.keys.size() == sampled ? at : at * 2654435761U % part.keys.size()])]++;
    std::vector<std::pair<size_t, std::string_view>> ways;
    for (const auto& [token, count] : counts) {
      // One letter or digit is most likely the start of an id.
      const bool isWord = token.size() > 1 || (token.size() == 1 && count == sampled);
      if (isWord && count * part.keys.size() >= fewest * sampled) ways.emplace_back(count, token);
    }
    std::ranges::sort(ways, std::greater());
    const bool isDivided = part.beginning.empty() || ways.size() <= kMostWays ||
                           ways[0].first * kDominantOneIn >= sampled;
    ways.resize(
        isDivided ? std::min(ways.size(), part.beginning.empty() ? kNotableOneIn : kMostWays) : 0);
    const size_t first = open.size();
    open.resize(first + ways.size());
    NamedGroup rest{std::string(part.beginning)};
    for (const TextKey* key : part.keys) {
      const std::string_view token = tokenOf(key);
      const auto way = std::ranges::find(ways, token, [](const auto& one) { return one.second; });
      if (way == ways.end()) {
        rest.count++;
        rest.bytes += key->bytes;
        continue;
      }
      Part& next = open[first + static_cast<size_t>(way - ways.begin())];
      next.beginning = std::string_view(key->text).substr(0, part.beginning.size() + token.size());
      next.keys.push_back(key);
    }
    if (rest.count > 0) groups.push_back(std::move(rest));
  }
}

// Gives each name a group.
class GroupsByName {
 public:
  uint32_t positionOf(std::string_view name) {
    const auto [known, isNew] = positions_.try_emplace(name, static_cast<uint32_t>(all.size()));
    if (isNew) all.push_back({std::string(name)});
    return known->second;
  }
  std::vector<NamedGroup> all;

 private:
  std::unordered_map<std::string_view, uint32_t> positions_;
};

}  // namespace

std::vector<ValueGroup> groupByField(const Selector& selector, const Selection& selection,
                                     std::span<const SelectorStep> path) {
  const std::vector<uint64_t> bytes = selector.bytesOfItems(selection);
  std::vector<ValueGroup> groups;
  std::unordered_map<std::string, size_t> positions;
  for (size_t at = 0; at < bytes.size(); at++) {
    const auto value = selector.follow(selection.items[at].value, path);
    std::string sign;
    if (value) {
      const auto text = selector.values.spell(*value);
      const bool isObject = value->kind == Value::Kind::kObject;
      sign = static_cast<char>('a' + static_cast<int>(value->kind)) +
             (text ? "=" + *text
                   : std::to_string(isObject && !isText(selector.heap.graph.nodeType[value->node])
                                        ? value->node
                                        : 0));
    }
    const auto [known, isNew] = positions.try_emplace(std::move(sign), groups.size());
    if (isNew) groups.push_back({value});
    groups[known->second].count++;
    groups[known->second].bytes += bytes[at];
  }
  sortGroups(groups);
  return groups;
}

std::vector<NamedGroup> groupByKeys(const Selector& selector, const Selection& selection) {
  const Heap& heap = selector.heap;
  const std::vector<uint64_t> bytes = selector.bytesOfItems(selection);
  std::vector<TextKey> texts;
  std::map<std::string, NamedGroup> byKind;
  for (size_t at = 0; at < bytes.size(); at++) {
    const Selected& item = selection.items[at];
    const Value& key = item.key.kind == Value::Kind::kAbsent ? item.value : item.key;
    const bool isString = key.kind == Value::Kind::kName || (key.kind == Value::Kind::kObject &&
                                                             isText(heap.graph.nodeType[key.node]));
    auto text = selector.values.spell(key);
    if (isString && text && !text->starts_with(std::string(kRedacted) + "_")) {
      texts.push_back({std::move(*text), bytes[at]});
      continue;
    }
    const bool isNumber = key.kind == Value::Kind::kNumber || key.kind == Value::Kind::kUnknown;
    NamedGroup& group = byKind[isString   ? (text ? "redacted texts" : "texts that the file lacks")
                               : isNumber ? "numbers"
                               : text     ? *text
                                          : heap.classes.nameOf(key.node)];
    group.count++;
    group.bytes += bytes[at];
  }
  std::vector<NamedGroup> groups;
  addBeginnings(texts, groups);
  for (const auto& [kind, group] : byKind)
    groups.push_back({kind.starts_with('(') ? kind : "(" + kind + ")", group.count, group.bytes});
  sortGroups(groups);
  return groups;
}

Breakdown breakDown(const HeapPaths& paths, const Selection& selection) {
  const HeapGraph& graph = paths.graph;
  // By node. The items are kOwn, and so are their storage and their scopes.
  constexpr uint32_t kOutside = 0, kOwn = 1, kFirstField = 2;
  Column<uint32_t> partOf(graph.nodeCount());
  for (const Selected& item : selection.items) {
    if (item.value.node != kNone) partOf[item.value.node] = kOwn;
  }
  Breakdown found;
  GroupsByName fields;
  found.classes.resize(paths.heap.classes.classes.size());
  for (const Node node : paths.tree.order) {
    uint32_t& part = partOf[node];
    if (part == kOutside && paths.tree.rank[node] != PathRank::kInternal) {
      part = partOf[paths.tree.parent[node]];
      const bool isPart = part == kOwn && (isStorage(graph, node) || isScope(graph, node));
      if (part == kOwn && (!isPart || paths.linkInto(node).isInCode())) {
        const Link link = paths.linkInto(node);
        const uint32_t field =
            fields.positionOf(link.kind == Link::Kind::kEntry ? "[*]" : link.name);
        fields.all[field].count++;
        part = kFirstField + field;
      }
    }
    if (part == kOutside) continue;
    (part == kOwn ? found.ownBytes : fields.all[part - kFirstField].bytes) += graph.nodeBytes[node];
    NamedGroup& ofClass = found.classes[paths.heap.classes.ofNode[node]];
    ofClass.count += paths.heap.shallowBytes[node] > 0 ? 1 : 0;
    ofClass.bytes += paths.heap.shallowBytes[node];
  }
  for (size_t at = 0; at < found.classes.size(); at++)
    found.classes[at].name = paths.heap.classes.classes[at].name;
  std::erase_if(found.classes, [](const NamedGroup& one) { return one.bytes == 0; });
  found.fields = std::move(fields.all);
  sortGroups(found.fields);
  sortGroups(found.classes);
  return found;
}

}  // namespace heapline

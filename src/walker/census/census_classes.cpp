#include "walker/census/census_classes.h"

#include "core/analysis/classes/class_index.h"

namespace heapline::walker {
namespace {

constexpr size_t kMostClasses = 5;
constexpr size_t kMaxShapeBytes = 80;

class ClassNames {
 public:
  ClassNames(GraphView& graph, const CensusNames& names) : graph_(graph), names_(names) {}

  // A position in `all`.
  uint32_t of(const Subject& subject) {
    const auto [known, isNew] = byMap_.try_emplace(subject.map.map);
    if (!isNew) return known->second;
    const auto [named, isFirst] = byName_.try_emplace(spell(subject), all.size());
    if (isFirst) all.push_back(named->first);
    return known->second = named->second;
  }

  std::vector<std::string> all;

 private:
  std::string spell(const Subject& subject) {
    const NodeType type = subject.label.nodeType;
    if (type != NodeType::kObject) return classOfType(typeNames_[static_cast<size_t>(type)]);
    std::string name = graph_.names.spell(graph_.nameOf(subject).name);
    if (!isJsObject(subject.type.kind)) return name;
    if (name != "Object" || subject.map.isOfDictionary()) return names_.ofClass(name);
    std::string keys;
    forEachPropertySlot(graph_.heap, subject.map, [&](const PropertySlot& slot) {
      if (keys.size() > kMaxShapeBytes || keys.ends_with(kHiddenKey)) return;
      keys += (keys.empty() ? "" : ", ") + names_.ofKey(textOfKey(graph_.heap, slot.key));
    });
    return keys.empty() ? name : "{" + keys + "}";
  }

  GraphView& graph_;
  const CensusNames& names_;
  const std::vector<std::string> typeNames_ = knownNodeTypeNames();
  std::unordered_map<Word, uint32_t> byMap_;
  std::unordered_map<std::string, uint32_t> byName_;
};

bool isStorageType(NodeType type) { return type == NodeType::kArray || type == NodeType::kHidden; }

}  // namespace

std::vector<std::vector<Trial::Class>> countClassesBelow(std::span<const Node> holders,
                                                         LiveGraph& live, GraphView& graph,
                                                         const CensusNames& names) {
  Column<CutBits> isBelow(live.nodeCount());
  for (size_t at = 0; at < holders.size(); at++) isBelow[holders[at]] |= 1U << at;
  passDown(live, isBelow);
  ClassNames classes(graph, names);
  std::vector<std::vector<Trial::Class>> lists(holders.size());
  live.forEachLive([&](Node node) {
    if (isBelow[node] == 0 || node < kFirstHeapNode) return;
    const uint64_t bytes = live.bytesOf(node);
    // Storage counts for the class of its owner.
    const Subject own = live.subjectOf(node);
    const bool isPart = isStorageType(own.label.nodeType) && live.parentOf(node) >= kFirstHeapNode;
    const uint32_t id = classes.of(isPart ? live.subjectOf(live.parentOf(node)) : own);
    for (CutBits bits = isBelow[node]; bits != 0; bits &= bits - 1) {
      std::vector<Trial::Class>& list = lists[std::countr_zero(bits)];
      list.resize(std::max<size_t>(list.size(), id + 1));
      list[id].count += isPart ? 0 : 1;
      list[id].bytes += bytes;
    }
  });
  for (std::vector<Trial::Class>& list : lists) {
    for (size_t id = 0; id < list.size(); id++) list[id].name = classes.all[id];
    std::ranges::stable_sort(list, std::greater(), &Trial::Class::bytes);
    Trial::Class rest;
    for (; !list.empty() && (list.size() > kMostClasses || list.back().bytes == 0); list.pop_back())
      rest.bytes += list.back().bytes;
    list.push_back(rest);
  }
  return lists;
}

}  // namespace heapline::walker

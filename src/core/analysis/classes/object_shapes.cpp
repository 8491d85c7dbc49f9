#include "core/analysis/classes/object_shapes.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/text.h"

namespace heapline {
namespace {

constexpr size_t kMaxNameLength = 120;
constexpr uint64_t kMinObjects = 2;
constexpr uint64_t kMinOneIn = 1000;

using Properties = std::vector<StringId>;

struct PropertiesHash {
  size_t operator()(const Properties& properties) const {
    uint64_t hash = 0;
    for (const StringId id : properties) hash = (hash ^ id) * 0x9E3779B97F4A7C15 + (hash >> 29U);
    return static_cast<size_t>(hash);
  }
};

// The objects with one list of properties. Millions of objects have a few hundred lists, so all
// further work is done per list.
struct Layout {
  const Properties* properties;
  uint64_t count;
};

struct Proposal {
  std::string name;
  Properties properties;  // Sorted.
  uint64_t count = 0;
};

Proposal propose(const HeapGraph& graph, const Properties& properties) {
  Proposal proposal{"{", {}, 0};
  size_t length = 1;
  for (const StringId id : properties) {
    const std::string_view property = graph.strings[id];
    if (property == "__proto__") continue;
    const bool needsQuotes = property.find_first_of(",'\"{}") != std::string_view::npos;
    const std::string text = needsQuotes ? quote(property) : std::string(property);
    if (length > 1 && length + utf16Length(text) > kMaxNameLength) break;
    const std::string added = length > 1 ? ", " + text : text;
    proposal.name += added;
    length += utf16Length(added);
    proposal.properties.push_back(id);
  }
  proposal.name += "}";
  std::sort(proposal.properties.begin(), proposal.properties.end());
  return proposal;
}

// The commonest first.
std::vector<Proposal> qualify(const HeapGraph& graph, const std::vector<Layout>& layouts,
                              uint64_t objectCount) {
  std::vector<Proposal> proposals;
  std::unordered_map<std::string, size_t> byName;
  for (const Layout& layout : layouts) {
    Proposal proposal = propose(graph, *layout.properties);
    if (proposal.properties.empty()) continue;
    const auto [entry, isNew] = byName.try_emplace(proposal.name, proposals.size());
    if (isNew) proposals.push_back(std::move(proposal));
    proposals[entry->second].count += layout.count;
  }
  std::erase_if(proposals, [&](const Proposal& p) {
    return p.count < kMinObjects || p.count * kMinOneIn < objectCount;
  });
  std::stable_sort(proposals.begin(), proposals.end(),
                   [](const Proposal& a, const Proposal& b) { return a.count > b.count; });
  return proposals;
}

std::vector<uint32_t> match(const std::vector<Layout>& layouts, const std::vector<Proposal>& shapes,
                            const Progress& progress) {
  std::unordered_map<StringId, std::vector<uint32_t>> byLastProperty;
  for (uint32_t shape = 0; shape < shapes.size(); shape++)
    byLastProperty[shapes[shape].properties.back()].push_back(shape);
  const auto isBetter = [&](uint32_t a, uint32_t b) {
    return b == kNone ||
           std::pair(shapes[a].properties.size(), b) > std::pair(shapes[b].properties.size(), a);
  };
  std::vector<uint32_t> matches;
  for (const Layout& layout : layouts) {
    progress.poll(matches.size());
    Properties own = *layout.properties;
    std::sort(own.begin(), own.end());
    uint32_t best = kNone;
    for (const StringId id : own) {
      const auto candidates = byLastProperty.find(id);
      if (candidates == byLastProperty.end()) continue;
      for (const uint32_t shape : candidates->second) {
        const Properties& wanted = shapes[shape].properties;
        if (isBetter(shape, best) &&
            std::includes(own.begin(), own.end(), wanted.begin(), wanted.end()))
          best = shape;
      }
    }
    matches.push_back(best);
  }
  return matches;
}

// A file can have one text several times in its table of strings.
class PropertyNames {
 public:
  explicit PropertyNames(const HeapGraph& graph)
      : graph_(graph), firsts_(graph.strings.size(), kNone) {}

  StringId firstLike(StringId id) {
    if (firsts_[id] == kNone)
      firsts_[id] = byText_.try_emplace(graph_.strings[id], id).first->second;
    return firsts_[id];
  }
  // kNone, which matches no object, unless firstLike() has met it.
  [[nodiscard]] StringId idOf(std::string_view text) const {
    const auto found = byText_.find(text);
    return found == byText_.end() ? kNone : found->second;
  }

 private:
  const HeapGraph& graph_;
  Column<StringId> firsts_;
  std::unordered_map<std::string_view, StringId> byText_;
};

// `choose` gets the heap's layouts and its number of plain objects, and returns the shapes.
template <typename Choose>
ObjectShapes nameObjects(const HeapGraph& graph, const Progress& progress, PropertyNames& names,
                         Choose choose) {
  ObjectShapes result;
  result.members.reserve(graph.nodeCount());
  std::unordered_map<Properties, uint32_t, PropertiesHash> layoutOf;
  std::vector<Layout> layouts;
  Properties properties;
  for (const Node node : graph.nodes()) {
    progress.poll(node);
    if (graph.nodeType[node] != NodeType::kObject || graph.name(node) != "Object") continue;
    properties.clear();
    for (const Edge edge : graph.edges(node)) {
      if (graph.edgeType[edge] == EdgeType::kProperty)
        properties.push_back(names.firstLike(graph.edgeName[edge]));
    }
    const auto [entry, isNew] =
        layoutOf.try_emplace(properties, static_cast<uint32_t>(layouts.size()));
    if (isNew) layouts.push_back({&entry->first, 0});
    layouts[entry->second].count++;
    result.members.push({node, entry->second});
  }
  const std::vector<Proposal> shapes = choose(layouts, result.members.size());
  const std::vector<uint32_t> matches = match(layouts, shapes, progress);
  for (ObjectShapes::Member& member : result.members) member.shape = matches[member.shape];
  for (const Proposal& shape : shapes) {
    ObjectShape& named = result.shapes.emplace_back(ObjectShape{shape.name, {}});
    for (const StringId id : shape.properties) {
      if (id != kNone) named.properties.emplace_back(graph.strings[id]);
    }
  }
  return result;
}

}  // namespace

ObjectShapes inferObjectShapes(const HeapGraph& graph, const Progress& progress) {
  PropertyNames names(graph);
  return nameObjects(graph, progress, names,
                     [&](const std::vector<Layout>& layouts, uint64_t count) {
                       return qualify(graph, layouts, count);
                     });
}

ObjectShapes applyObjectShapes(const HeapGraph& graph, const std::vector<ObjectShape>& shapes,
                               const Progress& progress) {
  PropertyNames names(graph);
  return nameObjects(graph, progress, names, [&](const std::vector<Layout>&, uint64_t) {
    std::vector<Proposal> translated;
    for (const ObjectShape& shape : shapes) {
      Proposal& proposal = translated.emplace_back(Proposal{shape.name, {}, 0});
      for (const std::string& property : shape.properties)
        proposal.properties.push_back(names.idOf(property));
      std::sort(proposal.properties.begin(), proposal.properties.end());
    }
    return translated;
  });
}

}  // namespace heapline

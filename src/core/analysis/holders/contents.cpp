#include "core/analysis/holders/contents.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

namespace heapline {
namespace {

// This has to be below the depth to which a census shows a list (HolderTree::kMaxDepth), because
// the last link that is shown has the bytes of all the rest.
constexpr size_t kMaxEntries = 128;
constexpr size_t kMaxNodes = 100'000;
constexpr uint32_t kMaxDepth = 12;
constexpr uint32_t kMaxFunctionDepth = 3;
constexpr uint32_t kMaxWrapDepth = 6;
constexpr size_t kMaxHeavyLinks = 6;
constexpr double kMinShare = 0.2;
// What fewer of the entries have is one object that they share, and does not grow with them.
constexpr size_t kMinEntriesOneIn = 8;

// All that is reached from the entries of one kind by the same names.
struct Branch {
  uint32_t parent;
  uint32_t depth;
  Node example;
  Node entry;  // The example's.
  uint64_t bytes = 0;
  uint32_t entries = 0;
  Node latestEntry = kNone;
};

// Picks kMaxEntries from all over the list. Steps of the golden ratio cannot coincide with a
// pattern that repeats in the entries, as even steps could.
std::vector<Node> sampleOf(const std::vector<Node>& all) {
  std::vector<Node> sample;
  for (size_t at = 0; at < kMaxEntries; at++) {
    const double share = std::fmod(static_cast<double>(at) * std::numbers::phi, 1.0);
    sample.push_back(all[static_cast<size_t>(share * static_cast<double>(all.size()))]);
  }
  return sample;
}

class Survey {
 public:
  Survey(const HeapPaths& paths, Node holder) : paths_(paths), graph_(paths.graph) {
    entries_ = heldDirectlyBy(holder);
    if (wrapsItsKind(holder, holder, kMaxWrapDepth) ||
        std::ranges::any_of(entries_, [&](Node held) { return isNextLink(holder, held); }))
      entries_ = {holder};
    // From all over the holder, since its latest entries may be ones that will soon be gone.
    if (entries_.size() > kMaxEntries) entries_ = sampleOf(entries_);
    while (weighed_ < std::min(entries_.size(), kMaxEntries) && visited_ < kMaxNodes)
      weigh(entries_[weighed_++]);
    for (size_t at = branches_.size(); at-- > 0;) {
      const Branch& branch = branches_[at];
      (branch.parent == kNone ? total_ : branches_[branch.parent].bytes) += branch.bytes;
    }
  }

  [[nodiscard]] Contents describe() const {
    const auto heaviest = std::ranges::max_element(branches_, {}, &Branch::bytes);
    if (heaviest == branches_.end() || total_ == 0) return {};
    return {describeSpecimen(paths_.heap, heaviest->entry),
            functionIn(static_cast<uint32_t>(heaviest - branches_.begin())), heavyLinks()};
  }

 private:
  template <typename Visit>
  void forEachChild(Node node, Visit visit) const {
    for (const Edge edge : graph_.edges(node)) {
      if (paths_.tree.via[graph_.edgeTarget[edge]] == edge) visit(graph_.edgeTarget[edge]);
    }
  }

  [[nodiscard]] std::vector<Node> heldDirectlyBy(Node holder) const {
    std::vector<Node> held;
    for (std::vector<Node> open{holder}; !open.empty();) {
      const Node node = open.back();
      open.pop_back();
      forEachChild(node, [&](Node child) {
        if (paths_.tree.rank[child] != PathRank::kInternal)
          (isStorage(graph_, child) ? open : held).push_back(child);
      });
    }
    return held;
  }

  [[nodiscard]] uint64_t kindOf(Node node) const { return kindOfEntry(paths_.heap, node); }

  uint32_t branchFor(uint32_t parent, uint64_t key, Node node, Node entry) {
    const auto [found, isNew] =
        positions_.try_emplace({parent, key}, static_cast<uint32_t>(branches_.size()));
    if (isNew)
      branches_.push_back({parent, parent == kNone ? 0 : branches_[parent].depth + 1, node, entry});
    return found->second;
  }

  void weigh(Node entry) {
    std::vector<std::pair<Node, uint32_t>> open{
        {entry, branchFor(kNone, kindOf(entry), entry, entry)}};
    for (; !open.empty() && visited_ < kMaxNodes; visited_++) {
      const Node node = open.back().first;
      const uint32_t branch = open.back().second;
      open.pop_back();
      branches_[branch].bytes += graph_.nodeBytes[node];
      if (std::exchange(branches_[branch].latestEntry, entry) != entry) branches_[branch].entries++;
      forEachChild(node, [&](Node child) {
        if ((node == entry && isNextLink(entry, child)) || isSameFunction(entry, child))
          return entries_.push_back(child);
        if (isNativeContext(graph_, child) &&
            (contexts_.empty() || contexts_.back().first != entry))
          contexts_.emplace_back(entry, child);
        const bool isTooDeep = branches_[branch].depth == kMaxDepth;
        open.emplace_back(
            child,
            isTooDeep ? branch : branchFor(branch, hashLink(paths_.linkInto(child)), child, entry));
      });
    }
  }

  [[nodiscard]] bool isSameFunction(Node a, Node b) const {
    return graph_.nodeType[a] == NodeType::kClosure && graph_.nodeType[b] == NodeType::kClosure &&
           kindOf(a) == kindOf(b);
  }

  // Whether the scopes of `from` lead to another closure of the same code as `function`. A function
  // that is wrapped again and again forms such a list, with each wrapper's scope holding the last.
  [[nodiscard]] bool wrapsItsKind(Node function, Node from, uint32_t depth) const {
    bool wraps = false;
    if (depth == 0 || (graph_.nodeType[from] != NodeType::kClosure && !isScope(graph_, from)))
      return false;
    forEachChild(from, [&](Node child) {
      wraps = wraps || isSameFunction(function, child) || wrapsItsKind(function, child, depth - 1);
    });
    return wraps;
  }

  // Whether `next` is of the node's kind, and leads on by the same field as leads to it.
  [[nodiscard]] bool isNextLink(Node node, Node next) const {
    const Link link = paths_.linkInto(next);
    if (link.kind != Link::Kind::kProperty || kindOf(next) != kindOf(node)) return false;
    bool leadsOn = false;
    forEachChild(next, [&](Node child) { leadsOn |= paths_.linkInto(child).name == link.name; });
    return leadsOn;
  }

  [[nodiscard]] std::optional<Frame> functionIn(uint32_t kind) const {
    std::optional<Frame> found;
    uint32_t foundDepth = kMaxFunctionDepth + 1;
    for (const Branch& branch : branches_) {
      if (branch.depth >= foundDepth || graph_.nodeType[branch.example] != NodeType::kClosure ||
          kindOf(branch.entry) != kindOf(branches_[kind].entry))
        continue;
      const auto origin = paths_.heap.scripts().originOf(branch.example);
      if (!origin || !origin->isProgram()) continue;
      found = origin;
      foundDepth = branch.depth;
    }
    return found;
  }

  [[nodiscard]] bool mayBeUnmeant(Node node) const {
    const Link link = paths_.linkInto(node);
    return link.kind == Link::Kind::kVariable || link.name.starts_with("<symbol ") ||
           graph_.name(node) == "AsyncContextFrame";
  }

  [[nodiscard]] std::vector<HeavyLink> heavyLinks() const {
    const auto shareOf = [&](const Branch& branch) {
      return static_cast<double>(branch.bytes) / static_cast<double>(total_);
    };
    std::vector<Branch> heavy;
    std::ranges::copy_if(branches_, std::back_inserter(heavy), [&](const Branch& branch) {
      return branch.depth > 0 && shareOf(branch) >= kMinShare &&
             branch.entries * kMinEntriesOneIn >= weighed_ && branch.entries > 1 &&
             mayBeUnmeant(branch.example);
    });
    std::ranges::stable_sort(heavy, {}, &Branch::depth);
    std::vector<HeavyLink> links;
    for (size_t at = 0; at < std::min(heavy.size(), kMaxHeavyLinks); at++)
      links.push_back({shareOf(heavy[at]), heavy[at].entries,
                       stepsBetween(paths_, heavy[at].entry, heavy[at].example)});
    if (contexts_.size() > 1) {
      const auto [entry, context] = contexts_[contexts_.size() / 2];
      links.push_back({static_cast<double>(contexts_.size()) / static_cast<double>(weighed_),
                       static_cast<uint32_t>(contexts_.size()),
                       stepsBetween(paths_, entry, context)});
    }
    return links;
  }

  const HeapPaths& paths_;
  const HeapGraph& graph_;
  std::vector<Node> entries_;
  std::vector<Branch> branches_;  // Each after its parent.
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> positions_;
  std::vector<std::pair<Node, Node>> contexts_;  // The entries that have a `vm` context, with it.
  size_t weighed_ = 0;
  size_t visited_ = 0;
  uint64_t total_ = 0;
};

}  // namespace

uint64_t kindOfEntry(const Heap& heap, Node node) {
  if (heap.graph.nodeType[node] != NodeType::kClosure) return hashKind(heap.graph, node);
  const Frame origin = heap.scripts().originOf(node).value_or(Frame{});
  return mixHashes(mixHashes(hashText(origin.file), origin.line), origin.column);
}

Contents describeContents(const HeapPaths& paths, Node holder) {
  return Survey(paths, holder).describe();
}

}  // namespace heapline

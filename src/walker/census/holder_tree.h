// One path to every live object, and the bytes that hang from each. It ranks edges as
// core/analysis/paths/path_tree.h does, so that bytes go to the holder that a snapshot would name.
// O(references), and 8 bytes for each object.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "core/analysis/paths/path_tree.h"
#include "walker/census/census_order.h"
#include "walker/graph/graph_view.h"
#include "walker/layout/backing_stores.h"

namespace heapline::walker {

constexpr Node nodeOfGroup(RootGroup group) { return 2 + static_cast<Node>(group); }

class HolderTree {
 public:
  // An object that is deeper than this counts as a child of its ancestor at this depth. So a long
  // chain is a few links with a heavy end.
  static constexpr uint8_t kMaxDepth = 200;

  HolderTree(GraphView& graph, const CensusOrder& order);

  // kRoot for the start and the global objects. What only V8's own structures lead to hangs from
  // the strong roots, so that compiled code is not charged to the program's holders.
  [[nodiscard]] Node parentOf(Node node) const { return parent_[node]; }
  [[nodiscard]] uint64_t bytesFrom(Node node) const { return wordsFrom(node) * kWordBytes; }
  [[nodiscard]] uint64_t allBytes() const {
    uint64_t bytes = 0;
    for (Node root = 0; root < kFirstHeapNode; root++) bytes += bytesFrom(root);
    return bytes;
  }
  [[nodiscard]] PathRank rankOf(Node node) const { return PathRank{uint8_t(records_[node].rank)}; }
  // False if the path starts on the stack, where a word can be stale and lead to what is dead.
  [[nodiscard]] bool isCertain(Node node) const { return records_[node].isCertain != 0; }
  [[nodiscard]] bool isBeyondDepth(Node node) const { return records_[node].depth > kMaxDepth; }
  // Without what hangs from it, and without a buffer's contents.
  [[nodiscard]] uint64_t ownBytes(const Subject& subject) const;

  // The objects whose parent is a root.
  std::vector<Word> tops;
  // One of V8's own objects that was hung from the strong roots, and the object through which it
  // was really reached.
  struct Internal {
    Node internal;
    Node referrer;
  };
  std::deque<Internal> internals;
  // Each ArrayBuffer with the bytes of its contents.
  std::deque<std::pair<Node, uint64_t>> buffers;

 private:
  static constexpr uint32_t kWordBits = 20;
  static constexpr uint32_t kManyWords = (1U << kWordBits) - 1;

  struct Record {
    uint32_t words : kWordBits = 0;  // At kManyWords, the figure is in manyWords_.
    uint32_t depth : 8 = 0;
    uint32_t rank : 3 = static_cast<uint32_t>(PathRank::kUnreached);
    uint32_t isCertain : 1 = 0;
  };
  struct Offer {
    Node parent;
    PathRank rank;
    bool isCertain;
    uint32_t depth = 0;
  };

  [[nodiscard]] uint64_t wordsFrom(Node node) const {
    return records_[node].words < kManyWords ? records_[node].words : manyWords_.at(node);
  }
  void setWords(Node node, uint64_t words);
  void addUpWords();
  void offer(Word object, Offer offered);
  void offerRoots(Word start);
  [[nodiscard]] PathRank rankOnStack(Word object) const;
  [[nodiscard]] PathRank rankOfEdge(const Subject& source, EdgeType type, uint32_t name,
                                    Word target) const;
  [[nodiscard]] Offer offerFrom(Node source, PathRank rank) const;
  bool isInManyTables(Word key);
  bool takesPairEdge(const Subject& source, uint32_t position, PathRank rank);
  void visit(Word object, PathRank rank);

  GraphView& graph_;
  const LiveHeap& heap_;
  const bool standsAlone_;
  const StringId proto_, globalObject_, cell_;
  BackingStores stores_;
  std::vector<Record> records_;
  Column<Node> parent_;
  std::vector<bool> isTableReached_;  // By the position of a WeakMap's pair.
  std::unordered_set<Word> keysOfManyTables_;
  std::unordered_map<Node, uint64_t> manyWords_;
  std::array<std::deque<Word>, static_cast<size_t>(PathRank::kUnreached)> waiting_;
};

}  // namespace heapline::walker

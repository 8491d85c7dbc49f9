#include "core/analysis/holders/cut.h"

#include <unordered_map>

namespace heapline {
namespace {

// Only what hangs from a reference in the path tree can lose all its paths. So that much is put in
// doubt, and is marked again from the objects that are not.
class Marking {
 public:
  Marking(const HeapPaths& paths, std::span<const Reference> references)
      : paths_(paths),
        graph_(paths.graph),
        pairs_(paths.heap.weakMapPairs),
        isCut_(graph_.edgeCount()),
        states_(graph_.nodeCount(), State::kSafe) {
    for (const auto [source, edge] : references) {
      isCut_[edge] = true;
      doubtTargetOf(edge);
    }
    for (size_t at = 0; at < doubted_.size(); at++) {
      for (const Edge edge : graph_.edges(doubted_[at])) doubtTargetOf(edge);
    }
  }

  uint64_t freedBytes(const OnKept& onKept) {
    for (const Node source : graph_.nodes()) {
      if (states_[source] == State::kSafe && paths_.tree.rank[source] != PathRank::kUnreached)
        keepTargetsOf(source, onKept);
    }
    while (!kept_.empty()) {
      const Node source = kept_.back();
      kept_.pop_back();
      keepTargetsOf(source, {});
    }
    uint64_t bytes = 0;
    for (const Node node : doubted_) {
      if (states_[node] == State::kDoubted) bytes += graph_.nodeBytes[node];
    }
    return bytes;
  }

 private:
  enum class State : uint8_t { kSafe, kDoubted, kKept };

  // A WeakMap's value hangs from both its key and its table.
  void doubtTargetOf(Edge edge) {
    const Node target = graph_.edgeTarget[edge];
    if (states_[target] != State::kSafe || paths_.tree.rank[target] == PathRank::kUnreached ||
        (paths_.tree.via[target] != edge && pairs_.find(edge) == nullptr))
      return;
    states_[target] = State::kDoubted;
    doubted_.push_back(target);
  }

  bool completesPair(Node source, Edge edge, const WeakMapPairs::Pair& pair) {
    constexpr uint8_t kKey = 1;
    constexpr uint8_t kTable = 2;
    uint8_t& ends = liveEnds_[uint64_t{graph_.edgeTarget[edge]} << 32U | pair.table];
    ends |= pairs_.isFromTable(source, edge) ? kTable : kKey;
    return ends == (kKey | kTable) || pair.table == kNone;
  }

  void keepTargetsOf(Node source, const OnKept& onKept) {
    for (const Edge edge : graph_.edges(source)) {
      const Node target = graph_.edgeTarget[edge];
      if (states_[target] != State::kDoubted || isCut_[edge] ||
          graph_.edgeType[edge] == EdgeType::kWeak)
        continue;
      if (const auto* pair = pairs_.find(edge);
          pair != nullptr && !completesPair(source, edge, *pair))
        continue;
      states_[target] = State::kKept;
      kept_.push_back(target);
      if (onKept) onKept(source, target);
    }
  }

  const HeapPaths& paths_;
  const HeapGraph& graph_;
  const WeakMapPairs& pairs_;
  std::vector<bool> isCut_;
  Column<State> states_;
  std::vector<Node> doubted_;
  std::vector<Node> kept_;                          // Whose edges have yet to be followed.
  std::unordered_map<uint64_t, uint8_t> liveEnds_;  // By value and table.
};

}  // namespace

uint64_t bytesFreedBy(const HeapPaths& paths, std::span<const Reference> references,
                      const OnKept& onKept) {
  return Marking(paths, references).freedBytes(onKept);
}

}  // namespace heapline

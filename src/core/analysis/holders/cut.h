// Tries a claim about memory on the graph: takes references away, marks again, and counts what is
// no longer reached. O(edges). A census lacks the edges that this needs.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/analysis/paths/paths.h"

namespace heapline {

struct Reference {
  Node source;
  Edge edge;
};

// Is told of each object that hung from the references, and that another object keeps.
using OnKept = std::function<void(Node keeper, Node kept)>;

uint64_t bytesFreedBy(const HeapPaths& paths, std::span<const Reference> references,
                      const OnKept& onKept = {});

inline bool canBeCut(const HeapGraph& graph) {
  return !graph.notes || graph.notes->idEpoch != kCensusEpoch;
}

}  // namespace heapline

// The sections of a file that only a timeline fills: its functions, its stacks and its ticks.
#pragma once

#include <functional>

#include "core/graph/heap_graph.h"

namespace heapline {

// DevTools has no way to show that a figure is an estimate, so each function's name says it.
constexpr std::string_view kSampledMark = " (sampled)";

// Three members of a JSON object. A node refers to a call by its position plus one.
std::string timelineSections(const Traces& traces, const std::vector<Tick>& ticks, bool areSampled,
                             const std::function<uint64_t(const std::string&)>& addString);

}  // namespace heapline

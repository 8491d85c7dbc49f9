// Results travel to lib as JSON text. Text can be built off the event loop, and parsing it in lib
// gives plain data that belongs to the caller's realm, which matters under Jest.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/analysis/heap.h"
#include "core/graph/allocation_profile.h"

namespace heapline {

std::string profileJson(const AllocationProfile& profile);
std::string timelineJson(const std::vector<Interval>& intervals);
std::string heapJson(const HeapSummary& summary);
std::string heapJson(const Heap& heap);
std::string objectJson(const Heap& heap, ObjectId id);

std::vector<Frame> parseFrames(const std::string& json);

// Answers one of the questions listed in questions.cpp.
std::string answerJson(const std::vector<std::shared_ptr<const Heap>>& heaps,
                       const std::string& question, const std::string& arguments,
                       Progress& progress);

}  // namespace heapline

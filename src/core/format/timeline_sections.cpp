#include "core/format/timeline_sections.h"

#include <cmath>

namespace heapline {
namespace {

void appendRow(std::string& text, std::initializer_list<uint64_t> numbers) {
  for (const uint64_t number : numbers) {
    if (text.back() != '[') text += ',';
    text += std::to_string(number);
  }
}

}  // namespace

std::string timelineSections(const Traces& traces, const std::vector<Tick>& ticks, bool areSampled,
                             const std::function<uint64_t(const std::string&)>& addString) {
  std::string text = R"("trace_function_infos":[)";
  for (const Frame& frame : traces.frames) {
    const uint64_t name =
        addString(frame.functionName + std::string(areSampled ? kSampledMark : ""));
    appendRow(text, {0, name, addString(frame.file), 0, frame.line, frame.column});
  }
  text += "],\n\"trace_tree\":[";
  std::vector<uint32_t> open;
  for (uint32_t at = 0; at < traces.calls.size(); at++) {
    const Traces::Call& call = traces.calls[at];
    for (; !open.empty() && open.back() != call.parent; open.pop_back()) text += ']';
    appendRow(text, {at + 1, call.frame, call.count, call.bytes});
    text += ",[";
    open.push_back(at);
  }
  text.append(open.size(), ']').append("],\n\"samples\":[");
  for (const Tick& tick : ticks)
    appendRow(text, {static_cast<uint64_t>(std::llround(tick.ms * 1000)), tick.lastId});
  return text + "]";
}

}  // namespace heapline

#include "walker/census/script_texts.h"

#include "core/analysis/paths/links.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/format/output_file.h"
#include "walker/graph/heap_text.h"

namespace heapline::walker {
namespace {

bool isProgramsOwn(std::string_view name) {
  return (name.starts_with('/') || name.starts_with("file:")) &&
         name.find("/node_modules/") == std::string_view::npos &&
         name.find('\n') == std::string_view::npos;
}

}  // namespace

void saveScriptTexts(const LiveHeap& heap, const std::string& folder) {
  heap.forEach(Kind::kScript, [&](Word script) {
    const std::string name = textOf(heap, field(script, offset::kScriptName));
    const Characters source = charactersOf(heap, field(script, offset::kSource));
    const std::string file = folder + "/" + std::to_string(hashText(name)) + ".script";
    std::error_code ignored;
    if (!isProgramsOwn(name) || source.length == 0 ||
        std::filesystem::exists(pathFromUtf8(file), ignored))
      return;
    std::u16string units(source.length, u'\0');
    for (size_t at = 0; at < source.length; at++) units[at] = source[at];
    try {
      OutputFile output(file);
      output.write(name + "\n" + utf8Of(units));
      output.finish();
    } catch (const Error&) {
      return;  // A missing text only costs the report a source line, so the census goes on.
    }
  });
}

}  // namespace heapline::walker

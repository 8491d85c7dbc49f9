#include "walker/snapshot/string_output.h"

#include <unordered_map>

#include "core/base/text.h"

namespace heapline::walker {
namespace {

void writeString(JsonOutput& out, std::string_view text) { out.write("," + quote(text)); }

void writeSlotNames(const Names& names, JsonOutput& out) {
  for (size_t slot = 0; slot < names.slotCount(); slot++) {
    char* at = out.cursor();
    *at++ = ',';
    *at++ = '"';
    at = putNumber(at, slot);
    *at++ = '"';
    out.advanceTo(at);
  }
}

void writeTexts(const GraphView& graph, JsonOutput& out) {
  const LiveHeap& heap = graph.heap;
  heap.forEach([&](Word object) {
    const Kind kind = heap.reader.kindOf(object);
    if (!hasTextEntry(kind)) return;
    if (graph.names.isRedacting())
      return writeString(out, graph.names.redacted(textOfKey(heap, object)));
    if (kind == Kind::kSymbol) return writeString(out, textOfKey(heap, object));
    *out.cursor() = ',';
    out.advanceTo(putText(out.cursor() + 1, charactersOf(heap, object)));
  });
}

// DevTools tells from this wording that a value needs both its key and its table:
//   1 / part of key (Request @5) -> value (Object @7) pair in WeakMap (table @9)
class PairNames {
 public:
  PairNames(GraphView& graph, const SnapshotIds& ids, JsonOutput& out)
      : graph_(graph), heap_(graph.heap), ids_(ids), out_(out) {}

  void write(WeakPair pair) {
    if (!table_.contains(pair.slot)) {
      const Word table = heap_.live.objectAround(pair.slot);
      table_ = {startOf(table), startOf(table) + heap_.reader.extentOf(table).bytes};
    }
    out_.write(",\"1 / part of key (");
    writeClass(pair.key());
    writeId(pair.key(), ") -> value (");
    writeClass(pair.value());
    writeId(pair.value(), ") pair in WeakMap (table");
    writeId(table_.start + 1, ")\"");
  }

 private:
  // Other names than those of classes are not at hand as text, so their kind stands in.
  void writeClass(Word object) {
    if (!heap_.live.has(object)) return;
    const Subject subject = graph_.subject(object);
    if (subject.label.nodeType != NodeType::kObject)
      return out_.write(typeNames_[static_cast<size_t>(subject.label.nodeType)]);
    const StringId name = graph_.nameOf(subject).name;
    std::string& quoted = quotedClasses_[name];
    if (quoted.empty()) quoted = quote(graph_.names.text(name));
    out_.write(std::string_view(quoted).substr(1, quoted.size() - 2));
  }

  void writeId(Word object, std::string_view after) {
    out_.write(" @");
    out_.advanceTo(putNumber(out_.cursor(), ids_.of(heap_.live.nodeOf(object))));
    out_.write(after);
  }

  GraphView& graph_;
  const LiveHeap& heap_;
  const SnapshotIds& ids_;
  JsonOutput& out_;
  const std::vector<std::string> typeNames_ = knownNodeTypeNames();
  std::unordered_map<StringId, std::string> quotedClasses_;
  AddressRange table_;  // The last pair's.
};

}  // namespace

void writeStrings(GraphView& graph, const SnapshotIds& ids, JsonOutput& out) {
  const Names& names = graph.names;
  out.write(quote(names.interned()[0]));
  for (size_t at = 1; at < names.fixedCount(); at++) writeString(out, names.interned()[at]);
  writeSlotNames(names, out);
  writeTexts(graph, out);
  PairNames pairNames(graph, ids, out);
  for (uint32_t at = 0; at < graph.pairs.size(); at++) {
    graph.pairs.fetch(at + WeakPairs::kFetchAhead);
    pairNames.write(graph.pairs[at]);
  }
  for (size_t at = names.fixedCount(); at < names.interned().size(); at++)
    writeString(out, names.interned()[at]);
}

}  // namespace heapline::walker

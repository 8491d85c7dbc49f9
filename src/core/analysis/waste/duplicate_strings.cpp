#include "core/analysis/waste/duplicate_strings.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "core/analysis/waste/tally.h"
#include "core/base/text.h"

namespace heapline::waste {
namespace {

// V8 and the walker both write no more than this of a string.
constexpr size_t kWrittenCharacters = 1024;

// Whether the file may have only the start of the string's text.
bool mayBeCut(const Search& search, Node string) {
  const uint64_t bytes = search.graph.nodeBytes[string];
  // Redaction numbers the texts after they were cut, so only the size tells.
  if (search.isFileRedacted) return bytes > search.layout.stringBytes(kWrittenCharacters);
  // A character takes two bytes at most. V8 writes an emoji, which counts as two, as one, so the
  // text can look shorter than the limit although it was cut.
  const size_t length = utf16Length(search.graph.name(string));
  const size_t mostCharacters = std::min(2 * length, kWrittenCharacters);
  return length >= kWrittenCharacters || bytes > search.layout.stringBytes(2 * mostCharacters);
}

// Strings that would stay even if their holder let go: those that V8's code refers to, the parents
// of slices, and the parts of concatenations.
Column<uint8_t> findNeededStrings(const Search& search) {
  const HeapGraph& graph = search.graph;
  Column<uint8_t> isNeeded(graph.nodeCount());
  for (const Node node : graph.nodes()) {
    search.progress.poll(node);
    const NodeType type = graph.nodeType[node];
    const bool isMadeOfOthers = isText(type) && flatStringOf(graph, node) == kNone;
    if (type != NodeType::kCode && !isMadeOfOthers) continue;
    for (const Edge edge : graph.edges(node)) {
      if (graph.edgeType[edge] != EdgeType::kWeak) isNeeded[graph.edgeTarget[edge]] = 1;
    }
  }
  return isNeeded;
}

// The strings that the program could replace by an equal one, nearest to the root first.
Column<Node> findReplaceableStrings(const Search& search) {
  const HeapGraph& graph = search.graph;
  const Column<uint8_t> isNeeded = findNeededStrings(search);
  Column<Node> strings;
  size_t steps = 0;
  for (const Node node : search.paths.tree.order) {
    search.progress.poll(steps++);
    if (graph.nodeType[node] != NodeType::kString || !search.isInUse(node)) continue;
    const Node above = search.paths.tree.parent[node];
    const Node value = graph.nodeType[above] == NodeType::kConsString ? above : node;
    // A string that only forwards to another shows that one's text, and has none of its own.
    if (isNeeded[node] == 0 && isNeeded[value] == 0 && flatStringOf(graph, node) == node)
      strings.push(node);
  }
  return strings;
}

struct Text {
  Node original;
  uint32_t copies;
  bool isCut;
  bool hasSeveralSizes;
  bool hasCopyElsewhere;  // In another place than the original.
};

// The distinct texts, in a table with open addressing. The walker's files have an entry in their
// table of strings for each string, so equal texts do not have equal StringIds.
class Texts {
 public:
  Texts(const Search& search, size_t strings)
      : search_(search), slots_(std::bit_ceil(2 * strings + 1), kNone) {
    texts_.reserve(strings);
  }

  // Returns the text's position.
  uint32_t add(Node string) {
    const HeapGraph& graph = search_.graph;
    const bool isCut = mayBeCut(search_, string);
    const size_t mask = slots_.size() - 1;
    size_t slot = hashText(graph.name(string)) & mask;
    for (; slots_[slot] != kNone; slot = (slot + 1) & mask) {
      Text& text = texts_[slots_[slot]];
      if (text.isCut != isCut || graph.name(text.original) != graph.name(string)) continue;
      text.copies++;
      text.hasSeveralSizes |= graph.nodeBytes[text.original] != graph.nodeBytes[string];
      return slots_[slot];
    }
    texts_.push({string, 0, isCut, false, false});
    return slots_[slot] = static_cast<uint32_t>(texts_.size() - 1);
  }

  Text& operator[](uint32_t position) { return texts_[position]; }

 private:
  const Search& search_;
  Column<uint32_t> slots_;
  Column<Text> texts_;
};

// A concatenation that V8 has joined is a small object in front of the string with the text.
uint64_t bytesOfCopy(const Search& search, Node string) {
  const Node above = search.paths.tree.parent[string];
  const bool isJoined = search.graph.nodeType[above] == NodeType::kConsString;
  return search.graph.nodeBytes[string] + (isJoined ? search.graph.nodeBytes[above] : 0);
}

}  // namespace

std::vector<Waste> findDuplicateStrings(const Search& search) {
  const Column<Node> strings = findReplaceableStrings(search);
  Texts texts(search, strings.size());
  Column<uint32_t> textOfString(strings.size());
  for (size_t at = 0; at < strings.size(); at++) {
    search.progress.poll(at);
    textOfString[at] = texts.add(strings[at]);
  }

  // Nobody can check what a redacted file's stand-ins stand for, so they do not count as proof.
  Tally equal = search.isFileRedacted
                    ? Tally(search, Waste::Cause::kEqualStandIn, Waste::Accuracy::kAtMost)
                    : Tally(search, Waste::Cause::kEqualText, Waste::Accuracy::kExact);
  Tally alike(search, Waste::Cause::kEqualStart, Waste::Accuracy::kAtMost);
  // The fix is a Map of the texts seen so far. It cannot know which will come again, so it has to
  // hold every distinct text of the place, and its size is taken off the saving.
  std::unordered_map<PlaceId, uint64_t> textsOfPlace;
  for (size_t at = 0; at < strings.size(); at++) {
    search.progress.poll(at);
    const Node string = strings[at];
    Text& text = texts[textOfString[at]];
    const PlaceId place = equal.placeOf(string);
    const bool isFirstElsewhere =
        place != equal.placeOf(text.original) && !std::exchange(text.hasCopyElsewhere, true);
    if (string == text.original || isFirstElsewhere) textsOfPlace[place]++;
    // If the file has only the start of a text, and that start occurs in strings of several sizes,
    // it is a header that different texts have in common.
    if (string == text.original || (text.isCut && text.hasSeveralSizes)) continue;
    Tally& tally = text.isCut ? alike : equal;
    const uint64_t bytes = bytesOfCopy(search, string);
    tally.add({.node = string, .bytes = bytes, .rank = bytes * text.copies});
    tally.addOtherHolder(string, text.original);
  }
  for (const auto& [place, count] : textsOfPlace)
    equal.subtract(place, search.layout.mapBytes(count));

  std::vector<Waste> rows;
  equal.appendRows(rows);
  alike.appendRows(rows);
  return rows;
}

}  // namespace heapline::waste

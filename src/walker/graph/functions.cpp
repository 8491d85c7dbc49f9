#include "walker/graph/functions.h"

#include "walker/layout/scope_info.h"

namespace heapline::walker {
namespace {

constexpr size_t kWaypointEvery = 512;
constexpr size_t kMinLengthForWaypoints = 4 * kWaypointEvery;

bool endsLine(const Characters& source, size_t at) {
  const uint16_t character = source[at];
  if (character == '\r') return at + 1 == source.length || source[at + 1] != '\n';
  return character == '\n' || character == 0x2028 || character == 0x2029;
}

}  // namespace

Word Functions::filled(Word string) const {
  return heap_.isString(string) && lengthOf(string) > 0 ? string : 0;
}

// A function has UncompiledData until it is compiled, in one of its first two slots. 0 if it has
// none.
Word Functions::uncompiledDataOf(Word shared) const {
  for (const size_t at : {8, 16}) {
    if (heap_.is(field(shared, at), Kind::kUncompiledData)) return field(shared, at);
  }
  return 0;
}

Word Functions::nameOf(Word shared) const {
  if (!heap_.is(shared, Kind::kSharedFunction)) return 0;
  const Word name = field(shared, offsets_.nameOrScope);
  if (!heap_.is(name, Kind::kScopeInfo)) return filled(name);
  const size_t at = ScopeInfo(name, heap_.reader.handover.layout.scope).functionNameOffset;
  return at == 0 ? 0 : filled(field(name, at));
}

Word Functions::inferredNameOf(Word shared) const {
  if (!heap_.is(shared, Kind::kSharedFunction)) return 0;
  if (const Word name = nameOf(shared)) return name;
  if (const Word data = uncompiledDataOf(shared)) return filled(field(data, offset::kInferredName));
  const Word scope = field(shared, offsets_.nameOrScope);
  if (!heap_.is(scope, Kind::kScopeInfo)) return 0;
  const size_t at = ScopeInfo(scope, heap_.reader.handover.layout.scope).inferredNameOffset;
  return at == 0 ? 0 : filled(field(scope, at));
}

size_t Functions::startOfFunction(Word shared) const {
  int32_t start = 0;
  if (const Word scope = field(shared, offsets_.nameOrScope); heap_.is(scope, Kind::kScopeInfo)) {
    const size_t at = ScopeInfo(scope, heap_.reader.handover.layout.scope).positionOffset;
    if (at != 0) start = integerOf(field(scope, at));
  } else if (const Word data = uncompiledDataOf(shared)) {
    start = field<int32_t>(data, offset::kStartPosition);
  }
  return std::max(start, 0);
}

Functions::Line Functions::lineAt(Word source, size_t position) {
  const Characters characters = charactersOf(heap_, source);
  const auto advance = [&](Line line, size_t from, size_t to) {
    for (size_t at = from; at < to; at++) {
      if (endsLine(characters, at)) line = {line.number + 1, static_cast<uint32_t>(at + 1)};
    }
    return line;
  };
  position = std::min(position, characters.length);
  if (characters.length < kMinLengthForWaypoints) return advance({}, 0, position);
  std::vector<Line>& waypoints = waypoints_[source];
  if (waypoints.empty()) {
    waypoints.reserve(characters.length / kWaypointEvery + 1);
    waypoints.emplace_back();
  }
  for (size_t at = waypoints.size() * kWaypointEvery; at <= position; at += kWaypointEvery)
    waypoints.push_back(advance(waypoints.back(), at - kWaypointEvery, at));
  return advance(waypoints[position / kWaypointEvery], position - position % kWaypointEvery,
                 position);
}

SourcePosition Functions::findPosition(Word shared) {
  if (!heap_.is(shared, Kind::kSharedFunction)) return {};
  Word script = field(shared, offsets_.script);
  // In Node 20, a debugger or a coverage run puts a record of its own between the two.
  if (heap_.is(script, Kind::kDebugInfo)) script = field(script, offset::kDebuggedScript);
  return positionIn(script, startOfFunction(shared));
}

SourcePosition Functions::positionIn(Word script, size_t start) {
  // WebAssembly's scripts have no text.
  if (!heap_.is(script, Kind::kScript) || filled(field(script, offset::kSource)) == 0) return {};
  const Line line = lineAt(field(script, offset::kSource), start);
  const int columnOffset = line.number == 0 ? integerOf(field(script, offset::kColumnOffset)) : 0;
  return {
      integerOf(field(script, offset::kScriptId)),
      std::max(0, static_cast<int>(line.number) + integerOf(field(script, offset::kLineOffset))),
      std::max(0, static_cast<int>(start - line.start) + columnOffset)};
}

}  // namespace heapline::walker

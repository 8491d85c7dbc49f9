// What an edge means to a programmer, as opposed to how V8 stores it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/graph/heap_graph.h"

namespace heapline {

struct Link {
  enum class Kind : uint8_t {
    kVariable,
    kProperty,
    kEntry,     // One of many alike: an array's element, a Map's slot, a dictionary's key.
    kInternal,  // A field of V8's, such as a closure's `context`.
  };
  Kind kind;
  std::string_view name;  // Empty for an entry that has only a number.

  [[nodiscard]] bool isInCode() const { return kind == Kind::kVariable || kind == Kind::kProperty; }
};

// With more properties than this, a plain object is being used as a dictionary, and so is any
// other.
constexpr uint32_t kMaxPlainFields = 48;
constexpr uint32_t kMaxFields = 512;

Link describeLink(const HeapGraph& graph, Node source, Edge edge);

// Which slot of a table the edge is.
std::optional<int64_t> slotNumberOf(const HeapGraph& graph, Edge edge);

// A part of some object that V8 keeps separately: an array's elements, a Map's table, a promise's
// reactions, a Buffer's contents.
bool isStorage(const HeapGraph& graph, Node node);
bool isScope(const HeapGraph& graph, Node node);
bool isGlobal(const HeapGraph& graph, Node node);
// What V8 has for each global object, and so for each `vm` context.
bool isNativeContext(const HeapGraph& graph, Node node);

// These hashes depend on text alone, so they mean the same in any heap.
uint64_t hashText(std::string_view text);
uint64_t mixHashes(uint64_t a, uint64_t b);
// The object's constructor, or else its type.
uint64_t hashKind(const HeapGraph& graph, Node node);
// All entries hash alike, to kEntryHash.
constexpr uint64_t kEntryHash = 0;
uint64_t hashLink(const Link& link);

}  // namespace heapline

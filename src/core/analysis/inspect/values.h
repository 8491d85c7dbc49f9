// Reads a heap as JavaScript's values: fields, entries, texts and numbers.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/graph/heap_graph.h"
#include "core/graph/scalars.h"

namespace heapline {

struct Value {
  enum class Kind : uint8_t {
    kObject,  // Anything that has a node and is none of the others, strings included.
    kNumber,
    kUndefined,
    kNull,
    kTrue,
    kFalse,
    kUnknown,  // A number or a constant that the file does not have.
    kName,     // As a key: that of a property.
    kAbsent,   // As a key: that of a Set's member.
  };
  Kind kind = Kind::kAbsent;
  Node node = kNone;  // A number may have one. For kName, a StringId.
  double number = 0;

  static Value ofNumber(double value) { return {Kind::kNumber, kNone, value}; }
  [[nodiscard]] Node object() const { return kind == Kind::kName ? kNone : node; }
};

// A field or an entry.
struct Member {
  Value key;
  Value value;
};

class Values {
 public:
  using Visit = std::function<void(const Member&)>;

  // O(nodes).
  explicit Values(const HeapGraph& ownGraph);

  // It looks through the cell in which V8 may keep a variable.
  [[nodiscard]] Value of(Node node) const;
  // Its own properties in their order, or a scope's variables.
  [[nodiscard]] std::vector<Member> fieldsOf(Node node) const;
  // Also `length`, `size`, and the variables that a function can see.
  [[nodiscard]] std::optional<Value> field(Node node, std::string_view name) const;
  // A Map's, a Set's or a WeakMap's entries, an array's elements, Node's timers of one delay, or
  // any other object's elements and properties.
  void forEachEntry(Node node, const Visit& visit) const;
  void forEachElement(Node node, const Visit& visit) const;
  // As the walker has noted it. For a typed array it is bytes.
  [[nodiscard]] std::optional<uint64_t> sizeOf(Node node) const;
  // Of a boxed number or a Date.
  [[nodiscard]] Value numberIn(Node node) const;
  // The first 1,024 characters of a string of any kind, as far as the file has them.
  [[nodiscard]] std::optional<std::string> textOf(Node node) const;
  // As String() gives it for a primitive. Nothing for an object, or what is unknown.
  [[nodiscard]] std::optional<std::string> spell(const Value& value) const;

  // A list, a table, or a plain object with more keys than code would name.
  [[nodiscard]] bool isContainer(Node node) const;
  [[nodiscard]] bool isList(Node node) const;
  [[nodiscard]] Node tableOf(Node node) const;  // Of a Map, a Set or a weak one, or kNone.

  template <typename OnScalar>
  void forEachScalar(Node node, OnScalar onScalar) const {
    if (scalarsAt_[node] == 0) return;
    for (auto left = std::span<const uint32_t>(graph.scalars).subspan(scalarsAt_[node]);
         !left.empty();) {
      const Scalar one = Scalar::decode(left);
      if (one.key == Scalar::Key::kNextNode) return;
      if (one.key != Scalar::Key::kName || one.name < graph.strings.size()) onScalar(one);
    }
  }

  const HeapGraph& graph;

 private:
  [[nodiscard]] std::optional<Value> ownField(Node node, std::string_view name) const;
  void forEachInTable(Node node, Node table, const Visit& visit) const;
  [[nodiscard]] std::optional<std::string> textOfSlice(Node node) const;

  Column<uint32_t> scalarsAt_;  // By node: where its part of the graph's scalars starts, or 0.
  uint64_t slotBytes_;
};

}  // namespace heapline

// The values that V8's format leaves out, since they are no objects: numbers, the constants in a
// Map, and lengths. The walker writes them as one list of integers, which DevTools passes over.
// docs/recording.md describes it.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace heapline {

constexpr const char* kScalarsKey = "heapline_scalars";

struct Scalar {
  enum class Kind : uint8_t { kInteger, kDouble, kConstant, kSize };
  enum class Key : uint8_t {
    kPosition,  // In a container's storage.
    kName,      // Of a field or a variable. The position is that among the object's fields.
    kIndex,     // Of a sparse element.
    kNextNode,  // No value: what follows is of the object that comes `position` later.
  };
  enum Constant : uint8_t { kUndefined, kNull, kTrue, kFalse, kHiddenNumber };
  // The positions of a string that has no text of its own.
  static constexpr uint32_t kSliceStart = 0, kPseudonym = 1;

  Kind kind = Kind::kInteger;
  Key key = Key::kPosition;
  uint32_t position = 0;
  uint32_t name = 0;
  double value = 0;

  // Calls put(integer) one to four times.
  template <typename Put>
  void encode(Put&& put) const {
    put(position << 4U | static_cast<uint32_t>(key) << 2U | static_cast<uint32_t>(kind));
    if (key == Key::kNextNode) return;
    if (key != Key::kPosition) put(name);
    if (kind != Kind::kDouble) return put(static_cast<uint32_t>(static_cast<int64_t>(value)));
    put(static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32U));
    put(static_cast<uint32_t>(std::bit_cast<uint64_t>(value)));
  }

  // Takes one from the front. A list that is cut short reads as if it went on with zeroes.
  static Scalar decode(std::span<const uint32_t>& list) {
    const auto take = [&]() -> uint32_t {
      return list.empty() ? 0 : std::exchange(list, list.subspan(1)).front();
    };
    const uint32_t head = take();
    Scalar one{static_cast<Kind>(head & 3U), static_cast<Key>(head >> 2U & 3U), head >> 4U};
    if (one.key == Key::kNextNode) return one;
    if (one.key != Key::kPosition) one.name = take();
    const uint32_t first = take();
    one.value = one.kind == Kind::kDouble ? std::bit_cast<double>(uint64_t{first} << 32U | take())
                : one.kind == Kind::kInteger ? static_cast<double>(static_cast<int32_t>(first))
                                             : static_cast<double>(first);
    return one;
  }
};

}  // namespace heapline

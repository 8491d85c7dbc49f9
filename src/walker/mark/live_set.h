// The objects that are alive: one bit for each word of the heap, and once they are all found, a
// number for each. It takes 2.4% of the pages that have a live object, and nothing else per object.
//
// An object's number is its rank by address. Strings and symbols also have a rank among themselves,
// which is their place in the file's table of strings, so that no text is hashed or copied.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "core/graph/heap_graph.h"
#include "walker/layout/address_space.h"
#include "walker/layout/object_types.h"

namespace heapline::walker {

constexpr bool hasTextEntry(Kind kind) { return hasOwnText(kind) || kind == Kind::kSymbol; }

// 256 KB of addresses: one of V8's pages, or the start of a large one. It is divided into blocks of
// 64 words, whose bits fill one integer.
struct Slice {
  static constexpr unsigned kAddressBits = 18;
  static constexpr size_t kBlockBytes = 64 * kWordBytes;
  static constexpr size_t kBlocks = (size_t{1} << kAddressBits) / kBlockBytes;
  static constexpr size_t kPageBytes = 4096;

  static constexpr Address baseOf(Word word) { return word >> kAddressBits << kAddressBits; }
  static constexpr size_t blockOf(Word word) { return word / kBlockBytes % kBlocks; }
  static constexpr uint64_t bitOf(Word word) { return uint64_t{1} << (word / kWordBytes % 64); }

  [[nodiscard]] bool has(Word object) const {
    return (marks[blockOf(object)] & bitOf(object)) != 0;
  }
  [[nodiscard]] bool canRead(Word word) const {
    return (readablePages >> (word / kPageBytes % 64) & 1U) != 0;
  }
  [[nodiscard]] bool hasAny(Kind kind) const {
    return (kinds >> static_cast<unsigned>(kind) & 1U) != 0;
  }
  [[nodiscard]] Word objectAt(size_t block, int bit) const {
    return base + block * kBlockBytes + static_cast<size_t>(bit) * kWordBytes + 1;
  }
  // The last object that starts in the block, which has to have one.
  [[nodiscard]] Word lastIn(size_t block) const {
    return objectAt(block, 63 - std::countl_zero(marks[block]));
  }

  void add(Word object, Kind kind) {
    marks[blockOf(object)] |= bitOf(object);
    kinds |= uint64_t{1} << static_cast<unsigned>(kind);
    textsBefore[blockOf(object)] += hasTextEntry(kind) ? 1 : 0;
  }

  template <typename Visit>
  void forEachIn(size_t block, uint64_t bits, Visit&& visit) const {
    for (; bits != 0; bits &= bits - 1) visit(objectAt(block, std::countr_zero(bits)));
  }
  template <typename Visit>
  void forEach(Visit&& visit) const {
    for (size_t block = 0; block < kBlocks; block++) forEachIn(block, marks[block], visit);
  }

  Address base = 0;
  uint64_t readablePages = 0;
  uint64_t kinds = 0;
  Node firstNode = 0;
  uint32_t firstText = 0;
  // For the marker: blocks with an object that it had no room to remember.
  bool hasUnscanned = false;
  std::array<uint64_t, kBlocks / 64> unscannedBlocks{};
  std::array<uint64_t, kBlocks> marks{};
  std::array<uint16_t, kBlocks> nodesBefore{};
  std::array<uint16_t, kBlocks> textsBefore{};  // Until they are numbered, those in the block.
};

class LiveSet {
 public:
  // Null unless some object of that slice is alive.
  [[nodiscard]] Slice* sliceOf(Word word) const { return index_[positionOf(word)].slice; }
  Slice& addSlice(Word word, const AddressSpace& space);

  // Safe for any word.
  [[nodiscard]] bool has(Word word) const {
    const Slice* slice = isStrong(word) ? sliceOf(word) : nullptr;
    return slice != nullptr && slice->has(word);
  }

  // Ends the marking. From now on the slices are in the order of their addresses.
  void number(Node firstNode);
  [[nodiscard]] Node endOfNodes() const { return endOfNodes_; }
  [[nodiscard]] uint32_t textCount() const { return textCount_; }

  // Of any strong pointer. kRoot if it leads to nothing that is alive.
  [[nodiscard]] Node nodeOf(Word object) const {
    const Slice* slice = sliceOf(object);
    if (slice == nullptr) return kRoot;
    const size_t block = Slice::blockOf(object);
    const uint64_t upToIt = slice->marks[block] << (63 - object / kWordBytes % 64);
    if (upToIt >> 63U == 0) return kRoot;
    return slice->firstNode + slice->nodesBefore[block] + countBits(upToIt) - 1;
  }
  // The reverse. O(log slices).
  [[nodiscard]] Word objectOf(Node node) const;
  // The live object that an address lies in. O(log slices), and a scan of one slice's bits.
  [[nodiscard]] Word objectAround(Address address) const;

  [[nodiscard]] const std::vector<std::unique_ptr<Slice>>& slices() const { return slices_; }

 private:
  struct Entry {
    Address base = 0;
    Slice* slice = nullptr;
  };

  // std::popcount is a library call unless the build gives up processors without the instruction.
  static constexpr uint32_t countBits(uint64_t bits) {
    bits -= bits >> 1U & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2U & 0x3333333333333333);
    return static_cast<uint32_t>(
        ((bits + (bits >> 4U)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56U);
  }

  [[nodiscard]] size_t positionOf(Word word) const {
    const Address base = Slice::baseOf(word);
    size_t at = spread(base >> Slice::kAddressBits, indexBits_);
    while (index_[at].base != base && index_[at].slice != nullptr)
      at = (at + 1) & (index_.size() - 1);
    return at;
  }

  std::vector<std::unique_ptr<Slice>> slices_;
  unsigned indexBits_ = 8;
  std::vector<Entry> index_ = std::vector<Entry>(size_t{1} << indexBits_);  // Open addressing.
  Node endOfNodes_ = 0;
  uint32_t textCount_ = 0;
};

}  // namespace heapline::walker

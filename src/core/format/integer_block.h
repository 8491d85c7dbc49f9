// The fast path for the bulk of a snapshot: comma-separated integers, 64 bytes at a time.
//
// One pass classifies the bytes into bit masks. The masks then give every number's start and
// length with no branch per digit, and three multiplications convert up to eight digits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define HEAPLINE_SSE2
#endif

namespace heapline {

constexpr size_t kBlockBytes = 64;
constexpr size_t kBlockReadsBytes = kBlockBytes + 8;  // The last number is loaded as a whole word.
constexpr size_t kMaxIntegersPerBlock = kBlockBytes / 2;
constexpr unsigned kMaxDigits = 18;

// Bit i describes byte i.
struct ByteClasses {
  uint64_t digits = 0;
  uint64_t commas = 0;
  uint64_t spaces = 0;
  bool operator==(const ByteClasses&) const = default;
};

// Eight bytes, the first in the lowest bits.
inline uint64_t loadWord(const char* bytes) {
  uint64_t word = 0;
  if constexpr (std::endian::native == std::endian::little) {
    std::memcpy(&word, bytes, sizeof word);
  } else {
    for (unsigned i = 0; i < 8; i++) word |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  }
  return word;
}

inline ByteClasses classifyByWord(const char* block) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  constexpr uint64_t kLow = kOnes * 0x7F;
  // Sets the top bit of each byte that is below `limit`.
  const auto below = [](uint64_t word, uint64_t limit) {
    return ~(((word & kLow) + kOnes * (0x80 - limit)) | word) & ~kLow;
  };
  const auto gather = [](uint64_t tops) { return ((tops >> 7U) * 0x0102040810204080) >> 56U; };
  ByteClasses classes;
  for (unsigned at = 0; at < kBlockBytes; at += 8) {
    const uint64_t word = loadWord(block + at);
    const auto equal = [&](char c) { return below(word ^ (kOnes * static_cast<uint8_t>(c)), 1); };
    classes.digits |= gather(below(word ^ (kOnes * '0'), 10)) << at;
    classes.commas |= gather(equal(',')) << at;
    classes.spaces |= gather(equal(' ') | equal('\n') | equal('\r') | equal('\t')) << at;
  }
  return classes;
}

inline ByteClasses classify(const char* block) {
#ifdef HEAPLINE_SSE2
  const auto gather = [](__m128i lanes) { return static_cast<uint64_t>(_mm_movemask_epi8(lanes)); };
  ByteClasses classes;
  for (unsigned at = 0; at < kBlockBytes; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
    const auto equal = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    classes.digits |= gather(_mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('0' - 1)),
                                           _mm_cmplt_epi8(bytes, _mm_set1_epi8('9' + 1))))
                      << at;
    classes.commas |= gather(equal(',')) << at;
    classes.spaces |= gather(_mm_or_si128(_mm_or_si128(equal(' '), equal('\n')),
                                          _mm_or_si128(equal('\r'), equal('\t'))))
                      << at;
  }
  return classes;
#else
  return classifyByWord(block);
#endif
}

// `length` is 1 to 8.
inline uint64_t convertShort(const char* digits, unsigned length) {
  uint64_t word = (loadWord(digits) << (64 - 8 * length)) & 0x0F0F0F0F0F0F0F0F;
  word = ((word * (10 * 0x100 + 1)) >> 8U) & 0x00FF00FF00FF00FF;
  word = ((word * (100 * 0x10000 + 1)) >> 16U) & 0x0000FFFF0000FFFF;
  return (word * (10000 * 0x100000000 + 1)) >> 32U;
}

// Converts the numbers before the block's last comma, and advances `out` past them. The block must
// start where a number is due. Returns the bytes used, or 0 if the careful parser has to look.
inline size_t parseBlock(const char* block, uint64_t*& out) {
  const ByteClasses classes = classify(block);
  const uint64_t others = ~(classes.digits | classes.commas | classes.spaces);
  const uint64_t commas = classes.commas & ~others & (others - 1);  // Those before any other byte.
  if (commas == 0) return 0;
  const uint64_t used = ~uint64_t{0} >> std::countl_zero(commas);
  const uint64_t digits = classes.digits & used;
  uint64_t starts = digits & ~(digits << 1U);
  uint64_t ends = ~digits & (digits << 1U);

  // Numbers and commas must alternate: counting both, every number is odd and every comma even.
  uint64_t odd = starts | commas;
  for (unsigned shift = 1; shift < kBlockBytes; shift *= 2) odd ^= odd << shift;
  if (((starts & ~odd) | (commas & odd)) != 0) return 0;

  uint64_t* next = out;
  for (; starts != 0; starts &= starts - 1, ends &= ends - 1) {
    const auto start = static_cast<unsigned>(std::countr_zero(starts));
    const unsigned length = static_cast<unsigned>(std::countr_zero(ends)) - start;
    if (length <= 8) [[likely]] {
      *next++ = convertShort(block + start, length);
    } else if (length <= 16) {
      *next++ = convertShort(block + start, length - 8) * 100000000 +
                convertShort(block + start + length - 8, 8);
    } else {
      return 0;
    }
  }
  out = next;
  return kBlockBytes - static_cast<size_t>(std::countl_zero(commas));
}

}  // namespace heapline

// The thresholds of the search for waste, each with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heapline::waste {

// Below either of these a row is not worth a change to the code, and any process has some.
constexpr uint64_t kMinRowBytes = uint64_t{256} << 10U;
constexpr uint64_t kMinRowOneIn = 100;  // Of the heap.

// A row names a second holder if that also keeps at least a tenth of the row's objects. Fewer would
// be chance, such as a name that also occurs in some other list.
constexpr uint64_t kMinOtherHolderOneIn = 10;
constexpr size_t kMaxOtherHolders = 3;

// The file does not give a slice's length. A text that was split into lines, all of which are kept,
// wastes nothing, and it has many slices, each far shorter than 4 KB. A few slices are more likely
// fields that were picked out of a text, which is waste if the text is much longer than a name or
// an id. Below 1 KB it is often a line or a comment from which trim() has taken a little.
constexpr uint32_t kFewSlices = 4;
constexpr uint64_t kMinBytesForEachOfFewSlices = 1024;
constexpr uint64_t kMinBytesForEachOfManySlices = 4096;

// V8 leaves an array or a table up to half empty when it grows, and shrinks a table only once it is
// three quarters empty. Room up to that is the price of growing quickly.
constexpr uint64_t kMaxNormalSlotsPerEntry = 4;
// An array gets 17 slots for its first entry, and 43 when those are full.
constexpr uint64_t kMinOversizedSlots = 64;
// The file shows no small integers, so a few objects followed by nothing could be a record such as
// [name, unit, 1, 2, 3]. With this many of one kind at its start, an array is taken for a list.
constexpr uint32_t kMinListEntries = 8;

// Two files with different names are builds of the same code if this many functions, and half of
// all, have the same names. Shorter names are a minifier's, and match by chance.
constexpr size_t kMinSharedFunctions = 5;
constexpr size_t kMinFunctionNameLength = 4;
// An ES module that only passes on the exports of its CommonJS twin is much shorter than a build.
constexpr uint64_t kMaxSizeRatioOfBuilds = 2;
constexpr size_t kMaxFilesShown = 5;

}  // namespace heapline::waste

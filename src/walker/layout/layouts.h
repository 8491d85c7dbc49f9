// Everything about V8's memory that differs between Node majors and that V8 does not publish. What
// it does publish comes from postmortem.h, and the rest from the known objects.
//
// For a new major, take the size formulas from a disassembly of HeapObject::SizeFromMap, whose
// symbol every Node binary keeps, and run test/walker-oracle.test.js.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heapline::walker {

// An object of `headerBytes`, and of `itemBytes` for each of a count that is stored in it.
struct SizeFormula {
  uint8_t headerBytes = 0;
  uint8_t itemBytes = 0;
  uint8_t countOffset = 12;
};

// The optional parts of a ScopeInfo. scope_info.cpp has their order.
struct ScopeLayout {
  uint8_t flagsOffset;
  uint8_t moduleType;
  bool alwaysHasPosition;
  bool countsModuleVariablesFirst;
  bool mayHaveBlockList;
  bool mayHaveDependentCode;
  bool hasUnusedParameters;
};

struct TracedBlockLayout {
  uint8_t headerBytes;
  uint8_t capacityOffset;
  uint8_t previousPointsAt;  // Where a block's `prev` points, as an offset in the previous block.
};

struct UnnamedType {
  uint16_t instanceType = 0;  // 0 for none.
  SizeFormula size;
};

struct Layout {
  std::string_view v8Version;  // A prefix of V8's version.
  ScopeLayout scope;
  TracedBlockLayout tracedBlock;
  SizeFormula feedbackVector;
  SizeFormula wasmTypeInfo;
  std::array<UnnamedType, 2> wasmDispatchTables;
  uint8_t functionCodeOffset;  // Of its Code object, or of its handle in the dispatch table.
  uint8_t viewBufferOffset;
  uint8_t wasmStructSizeShift;
  uint8_t privateSymbolBits;
  uint8_t privateNameBit;           // Of a symbol that stands for a class's `#field`.
  bool metadataCountsClosures;      // FeedbackMetadata ends in two bytes for each.
  bool instructionSizeIsInCode;     // Rather than in the InstructionStream itself.
  bool holesEndAfterTheirMap;       // What follows is not mapped.
  bool hasDispatchTable;            // A function finds its code there.
  bool wrappersOwnTracedHandles;    // `vm` contexts and scripts are cppgc objects.
  bool asyncContextPrecedesRoots;   // In the isolate, where the other roots' table starts.
  bool classesGoByNameProperty;     // In this V8's own snapshots, rather than by their name in the
                                    // source.
  bool countsExternalStringsBytes;  // As this V8's own snapshots do.
  bool datesHaveRawTime;            // Rather than a small integer or a boxed number.
  bool tracedFunctionsHaveOffsets;  // See recorded_stacks.cpp.
};

constexpr std::array<Layout, 4> kLayouts{{
    {
        .v8Version = "11.3.",  // Node 20
        .scope = {12, 3, false, false, true, false, false},
        .tracedBlock = {0x30, 0x2A, 0},
        .feedbackVector = {56, 8, 8},
        .wasmTypeInfo = {40, 8, 36},
        .wasmDispatchTables = {},
        .functionCodeOffset = 48,
        .viewBufferOffset = 24,
        .wasmStructSizeShift = 0,
        .privateSymbolBits = 1,
        .privateNameBit = 16,
        .metadataCountsClosures = false,
        .instructionSizeIsInCode = true,
        .holesEndAfterTheirMap = false,
        .hasDispatchTable = false,
        .wrappersOwnTracedHandles = false,
        .asyncContextPrecedesRoots = false,
        .classesGoByNameProperty = false,
        .countsExternalStringsBytes = false,
        .datesHaveRawTime = false,
        .tracedFunctionsHaveOffsets = false,
    },
    {
        .v8Version = "12.4.",  // Node 22
        .scope = {12, 3, false, true, true, false, false},
        .tracedBlock = {0x30, 0x2A, 0},
        .feedbackVector = {56, 8, 8},
        .wasmTypeInfo = {40, 8, 36},
        .wasmDispatchTables = {{{214, {16, 24, 12}}}},
        .functionCodeOffset = 24,
        .viewBufferOffset = 24,
        .wasmStructSizeShift = 3,
        .privateSymbolBits = 1,
        .privateNameBit = 16,
        .metadataCountsClosures = false,
        .instructionSizeIsInCode = false,
        .holesEndAfterTheirMap = false,
        .hasDispatchTable = false,
        .wrappersOwnTracedHandles = false,
        .asyncContextPrecedesRoots = true,
        .classesGoByNameProperty = false,
        .countsExternalStringsBytes = false,
        .datesHaveRawTime = false,
        .tracedFunctionsHaveOffsets = false,
    },
    {
        .v8Version = "13.6.",  // Node 24
        .scope = {8, 5, true, true, false, true, false},
        .tracedBlock = {0x48, 0x3A, 8},
        .feedbackVector = {48, 8, 8},
        .wasmTypeInfo = {24, 8, 20},
        .wasmDispatchTables = {{{189, {40, 24, 12}}}},
        .functionCodeOffset = 24,
        .viewBufferOffset = 32,
        .wasmStructSizeShift = 3,
        .privateSymbolBits = 1,
        .privateNameBit = 16,
        .metadataCountsClosures = true,
        .instructionSizeIsInCode = false,
        .holesEndAfterTheirMap = false,
        .hasDispatchTable = true,
        .wrappersOwnTracedHandles = true,
        .asyncContextPrecedesRoots = true,
        .classesGoByNameProperty = false,
        .countsExternalStringsBytes = true,
        .datesHaveRawTime = true,
        .tracedFunctionsHaveOffsets = true,
    },
    {
        .v8Version = "14.6.",  // Node 26
        .scope = {8, 5, true, true, false, true, true},
        .tracedBlock = {0x48, 0x3A, 8},
        .feedbackVector = {48, 8, 8},
        .wasmTypeInfo = {24, 8, 20},
        .wasmDispatchTables = {{{188, {40, 16, 12}}, {200, {24, 16, 8}}}},
        .functionCodeOffset = 24,
        .viewBufferOffset = 32,
        .wasmStructSizeShift = 3,
        .privateSymbolBits = 3,
        .privateNameBit = 2,
        .metadataCountsClosures = true,
        .instructionSizeIsInCode = false,
        .holesEndAfterTheirMap = true,
        .hasDispatchTable = true,
        .wrappersOwnTracedHandles = true,
        .asyncContextPrecedesRoots = true,
        .classesGoByNameProperty = true,
        .countsExternalStringsBytes = true,
        .datesHaveRawTime = true,
        .tracedFunctionsHaveOffsets = true,
    },
}};

#ifdef __aarch64__
constexpr size_t kCodeAlignment = 32;
constexpr uint8_t kDictionaryGroupBytes = 8;
#else
constexpr size_t kCodeAlignment = 64;
constexpr uint8_t kDictionaryGroupBytes = 16;
#endif

// Null for a V8 that the walker has not been checked against.
constexpr const Layout* findLayout(std::string_view v8Version) {
  for (const Layout& layout : kLayouts) {
    if (v8Version.starts_with(layout.v8Version)) return &layout;
  }
  return nullptr;
}

}  // namespace heapline::walker

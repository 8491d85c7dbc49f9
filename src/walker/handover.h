// All that the walker is told about an isolate. capture/snapshots/walker_engine.cpp gets it from
// V8's public interface, and the walker itself includes no header of V8's.
#pragma once

#include <span>
#include <string>

#include "walker/layout/layouts.h"
#include "walker/layout/postmortem.h"
#include "walker/layout/words.h"

namespace heapline::walker {

// Positions in the array that lib/capture/known-objects.js makes.
enum class Known : uint8_t {
  kMarker,  // What each of the next seven refers to.
  kInstance,
  kDictionary,
  kClosure,
  kMap,
  kWeakMap,
  kWeakRef,
  kRegistry,
  kToken,
  kOtherFunction,
  kToStringTag,
  kConstructorKey,
  kNameKey,
  kWideText,
  kBuffer,
  kCount,
};

// Lines and columns count from 0.
struct SourcePosition {
  int scriptId = -1;  // Negative for none.
  int line = 0;
  int column = 0;
  bool operator==(const SourcePosition&) const = default;
};

// What V8 says about the known objects. The walker has to read the same.
struct KnownFacts {
  std::string className;
  std::string closureName;
  SourcePosition closurePosition;
  std::string wideText;
  size_t bufferBytes = 0;
};

// The slots of newly made handles, one of each kind. From the address of one slot, roots.cpp finds
// V8's blocks with all the other handles of that kind.
struct FreshHandles {
  Address strong;
  Address weak;
  Address eternal;
  Address traced;
  Address local;
};

struct FixedValues {
  Word undefined;
  Word hole;  // In place of an element that is missing, or of a variable that is not yet set.
  Word null;
  Word yes;
  Word no;
};

struct Handover {
  const Layout& layout;
  const Postmortem& constants;
  Address isolate;
  Address rootsTable;
  AddressRange threadState;  // The current context and exception are in it.
  FixedValues values;
  Word knownObjects;
  const KnownFacts& facts;
  FreshHandles handles;
  AddressRange stack;  // From the innermost frame.
  // V8 runs its built-in functions from Node's binary, or from a copy inside its code range.
  std::array<AddressRange, 2> generatedCode;
  bool releasesMemory;                    // That it does not need. Only a child may.
  std::span<const AddressRange> v8Pages;  // It need not have them all.
  // Where an external string's characters are, if only its owner in C++ knows.
  Address (*askForData)(Address resource, bool isWide);

  [[nodiscard]] Word known(Known which) const {
    return itemOf(field(knownObjects, 16), static_cast<size_t>(which));
  }
};

// V8 keeps nothing that the walker looks for further into an isolate than this.
constexpr size_t kIsolateBytes = size_t{128} << 10U;

}  // namespace heapline::walker

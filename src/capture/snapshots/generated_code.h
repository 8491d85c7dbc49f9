// Where an isolate's machine code is.
#pragma once

#include <v8.h>

#include <array>

#include "core/system/address_range.h"

namespace heapline {

// V8's built-ins, and what it has compiled.
inline std::array<AddressRange, 2> findGeneratedCode(v8::Isolate* isolate) {
  const void* embedded = nullptr;
  void* code = nullptr;
  size_t embeddedBytes = 0;
  size_t codeBytes = 0;
  isolate->GetEmbeddedCodeRange(&embedded, &embeddedBytes);
  isolate->GetCodeRange(&code, &codeBytes);
  return {rangeOf(embedded, embeddedBytes), rangeOf(code, codeBytes)};
}

}  // namespace heapline

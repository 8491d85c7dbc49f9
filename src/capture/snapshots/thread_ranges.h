// Where the calling thread's code and stack are. Only for Linux.
#pragma once

#include <pthread.h>
#include <v8.h>

#include <array>
#include <new>

#include "core/system/mappings.h"

namespace heapline {

inline AddressRange rangeOf(const void* start, size_t bytes) {
  return {reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + bytes};
}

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

// For the main thread, the first call reads /proc/self/maps.
inline AddressRange findStack() {
  static thread_local AddressRange found{};
  if (found.end != 0) return found;
  pthread_attr_t attributes;
  void* stack = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) throw std::bad_alloc();
  pthread_attr_getstack(&attributes, &stack, &bytes);
  pthread_attr_destroy(&attributes);
  return found = rangeOf(stack, bytes);
}

}  // namespace heapline

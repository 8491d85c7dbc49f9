// The walker and the malloc profiler read what V8 and the loader keep to themselves, so they are
// built only for the systems that they know. scripts/gyp-inputs.js leaves out their files
// elsewhere.
#pragma once

#include <v8.h>

#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(V8_COMPRESS_POINTERS)
#if defined(__linux__) || defined(__APPLE__)
#define HEAPLINE_HAS_WALKER
#endif
// With musl, GCC's unwinder can loop for ever once two threads have used it at the same time.
#if defined(__GLIBC__) || defined(HEAPLINE_LLVM_UNWINDER)
#define HEAPLINE_SAMPLES_NATIVE
#endif
#endif

// The walker and the malloc profiler read what V8 and the loader keep to themselves. They are
// built only for the systems on which they have been checked. scripts/gyp-inputs.js leaves out
// their files elsewhere.
#pragma once

#include <v8.h>

#if defined(__linux__) && defined(__GLIBC__) && !defined(V8_COMPRESS_POINTERS) && \
    (defined(__x86_64__) || (defined(__aarch64__) && V8_MAJOR_VERSION == 11))
#define HEAPLINE_READS_INTERNALS
#endif

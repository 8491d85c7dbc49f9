// The walker and the malloc profiler read what V8 and the loader keep to themselves. They are
// built only for the system on which they have been checked. binding.gyp leaves out their files.
#pragma once

#include <v8.h>

#if defined(__linux__) && defined(__x86_64__) && defined(__GLIBC__) && \
    !defined(V8_COMPRESS_POINTERS)
#define HEAPLINE_READS_INTERNALS
#endif

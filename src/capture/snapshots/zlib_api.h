// Node has zlib in it, and official builds bring its header. One that links zlib as a shared
// library may not, and building should need no package for that. So the little that gzip.cpp uses
// of zlib's binary interface, which every 1.x release keeps, is declared here.
#pragma once

#if __has_include(<zlib.h>)
#include <zlib.h>
#else

using Bytef = unsigned char;
using uInt = unsigned;

struct z_stream {
  Bytef* next_in;
  uInt avail_in;
  unsigned long total_in;
  Bytef* next_out;
  uInt avail_out;
  unsigned long total_out;
  const char* msg;
  void *state, *allocate, *release, *opaque;
  int data_type;
  unsigned long adler, reserved;
};

constexpr int MAX_WBITS = 15, Z_DEFLATED = 8, Z_BEST_SPEED = 1, Z_DEFAULT_STRATEGY = 0;
constexpr int Z_NO_FLUSH = 0, Z_FINISH = 4, Z_OK = 0, Z_STREAM_END = 1, Z_BUF_ERROR = -5;

extern "C" {
int deflateInit2_(z_stream*, int, int, int, int, int, const char* version, int size);
int deflate(z_stream*, int);
int deflateEnd(z_stream*);
int inflateInit2_(z_stream*, int, const char* version, int size);
int inflate(z_stream*, int);
int inflateReset(z_stream*);
int inflateEnd(z_stream*);
}

inline int deflateInit2(z_stream* stream, int level, int method, int bits, int memory, int plan) {
  return deflateInit2_(stream, level, method, bits, memory, plan, "1", sizeof(z_stream));
}
inline int inflateInit2(z_stream* stream, int bits) {
  return inflateInit2_(stream, bits, "1", sizeof(z_stream));
}

#endif

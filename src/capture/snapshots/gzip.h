// Gzip for the core's sources and sinks, with the zlib that Node provides.
#pragma once

#include <memory>

#include "core/format/byte_stream.h"

namespace heapline {

std::unique_ptr<ByteSink> gzipInto(std::unique_ptr<ByteSink> sink);

// Tells by content. A source that is not gzipped passes through.
std::unique_ptr<ByteSource> gunzipIfNeeded(std::unique_ptr<ByteSource> source);

}  // namespace heapline

// Turns a file as people have it into plain UTF-8: editors add a byte order mark, and a PowerShell
// redirect writes UTF-16.
#pragma once

#include <memory>

#include "core/format/byte_stream.h"

namespace heapline {

std::unique_ptr<ByteSource> asUtf8(std::unique_ptr<ByteSource> source);

}  // namespace heapline

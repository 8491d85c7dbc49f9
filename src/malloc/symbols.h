// Names for addresses in a module, from the symbols in its file.
#pragma once

#include <map>
#include <string>

#include "malloc/modules.h"

namespace heapline::native {

// Sets the demangled name of the function that each offset is in. The others stay as they are, and
// all do if the file is not the one that was loaded.
void nameOffsets(const Module& module, std::map<uint64_t, std::string>& nameByOffset);

}  // namespace heapline::native

// Makes a native profile fit to be shown.
#pragma once

#include <string_view>

#include "core/graph/allocation_profile.h"
#include "core/graph/native_profile.h"

namespace heapline {

// Leaves out what heapline's scripts in `ownFolder` and its recorders took, the lightest rows
// where there are very many, and the frames that no row has. Heaviest first.
NativeProfile withoutOwnRows(NativeProfile profile, std::string_view ownFolder);

// Adds native memory to a profile, as calls below the JavaScript that took it. A native function is
// shown like one of V8's built-ins, without a script, and with its module in its name: `inflate
// [libz.so]`.
void addNativeMemory(AllocationProfile& profile, const NativeProfile& native);

}  // namespace heapline

// Lets a thread follow pointers that may be wrong. Windows has none.
#pragma once

#include <functional>

#include "core/system/address_range.h"

namespace heapline {

// Returns false if a read of bad memory has cut `work` short. No destructor of its variables has
// then run, so it must hold no lock, and should leave what is large to its caller. Exceptions pass
// through. Faults of other threads go to the handler that the process had before.
//
// An address that `wasReadable`, and that has been unmapped since, reads as zero instead. malloc
// unmaps whenever it likes, in this thread and in others, and musl's does so all the time.
bool runGuarded(const std::function<void()>& work, const std::function<bool(Address)>& wasReadable);

}  // namespace heapline

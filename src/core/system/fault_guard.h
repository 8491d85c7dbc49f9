// Lets a thread follow pointers that may be wrong. Windows has none.
#pragma once

#include <functional>

namespace heapline {

// Returns false if a read of bad memory has cut `work` short. No destructor of its variables has
// then run, so it must hold no lock, and should leave what is large to its caller. Exceptions pass
// through. Faults of other threads go to the handler that the process had before.
bool runGuarded(const std::function<void()>& work);

}  // namespace heapline

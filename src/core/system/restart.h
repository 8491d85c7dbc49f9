// Starts this process's program again in its place, with the same id.
#pragma once

#include <string>
#include <vector>

namespace heapline {

// The descriptors stay open. It returns only if it has failed, as it does on all but Linux.
void restartProcess(std::vector<std::string> arguments, std::vector<std::string> environment,
                    const std::vector<int>& descriptors);

}  // namespace heapline

// What is left of a sample, as far as the system can tell. No hook sees a descriptor closed or a
// child end, nor which pages of a mapping are used.
#pragma once

#include "malloc/sample_table.h"

namespace heapline::native {

bool hasEnded(SampleKey key, const Sample& sample);

// What it stands for: bytes in memory, or else a count.
double amountOf(SampleKey key, const Sample& sample);

}  // namespace heapline::native

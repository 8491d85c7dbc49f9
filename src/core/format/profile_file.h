// The .heapprofile format. Its lines and columns count from 0, and a Frame's from 1.
#pragma once

#include <string>

#include "core/format/byte_stream.h"
#include "core/graph/allocation_profile.h"

namespace heapline {

// The JSON of each top-level key. Empty where the file has none.
struct ProfileText {
  std::string head;
  std::string samples;
  std::string notes;
};

// In frames. lib turns a profile into trees as deep as its stacks, and JSON.stringify has to be
// able to recurse through those.
constexpr size_t kMaxProfileDepth = 1024;

AllocationProfile parseProfile(const ProfileText& text);

void writeProfile(const AllocationProfile& profile, ByteSink& sink);

// The value of the file's `heapline` key, which is also what lib receives.
std::string serializeNotes(const SamplingNotes& notes);

}  // namespace heapline

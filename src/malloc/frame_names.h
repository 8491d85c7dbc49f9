// Turns return addresses into frames with names, also those of modules that have been unloaded
// since. It is not synchronized.
#pragma once

#include <map>
#include <optional>

#include "core/graph/native_profile.h"
#include "malloc/modules.h"

namespace heapline::native {

class FrameNames {
 public:
  // `ordinal` is that of the latest sample.
  void noteModules(const std::vector<Module>& loaded, uint64_t ordinal);

  // The frame's number. Nothing if the address was in no module when that sample was taken.
  std::optional<uint32_t> numberOf(Address returnAddress, uint64_t ordinal);
  // By number. It reads the symbols of those that are new.
  const std::vector<NativeFrame>& frames();

 private:
  struct Known {
    Module module;
    std::string path;
    uint64_t goneAtOrdinal = UINT64_MAX;
    std::map<uint64_t, uint32_t> numberByOffset;
    std::map<uint64_t, std::string> unnamed;
  };

  std::vector<Known> modules_;
  std::vector<NativeFrame> frames_;
};

}  // namespace heapline::native

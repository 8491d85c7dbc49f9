#include "malloc/frame_names.h"

#include <algorithm>
#include <sstream>

#include "malloc/symbols.h"

namespace heapline::native {

void FrameNames::noteModules(const std::vector<Module>& loaded, uint64_t ordinal) {
  for (Known& known : modules_) known.goneAtOrdinal = std::min(known.goneAtOrdinal, ordinal);
  for (const Module& module : loaded) {
    const auto found = std::ranges::find_if(
        modules_, [&](const Known& known) { return known.module.isSame(module); });
    if (found == modules_.end())
      modules_.push_back({.module = module, .path = module.path()});
    else
      found->goneAtOrdinal = UINT64_MAX;
  }
}

std::optional<uint32_t> FrameNames::numberOf(Address returnAddress, uint64_t ordinal) {
  const auto known = std::ranges::find_if(modules_, [&](const Known& one) {
    return one.module.range.contains(returnAddress) && ordinal <= one.goneAtOrdinal;
  });
  if (known == modules_.end()) return std::nullopt;
  // A return address is that of the instruction after the call, which can be in the next function.
  // So the byte before it is looked up.
  const uint64_t offset = returnAddress - 1 - known->module.base;
  const auto [found, isNew] =
      known->numberByOffset.try_emplace(offset, static_cast<uint32_t>(frames_.size()));
  if (isNew) {
    frames_.push_back({"", known->path, offset});
    std::ostringstream inHex;
    inHex << "0x" << std::hex << offset;
    known->unnamed[offset] = inHex.str();
  }
  return found->second;
}

const std::vector<NativeFrame>& FrameNames::frames() {
  for (Known& known : modules_) {
    if (!known.unnamed.empty()) nameOffsets(known.module, known.unnamed);
    for (auto& [offset, name] : known.unnamed)
      frames_[known.numberByOffset[offset]].symbol = std::move(name);
    known.unnamed.clear();
  }
  return frames_;
}

}  // namespace heapline::native

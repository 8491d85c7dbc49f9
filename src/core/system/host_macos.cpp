// This has been compiled, and never run. See lib/capture/walker-proof.js.
#ifdef __APPLE__
#include <dlfcn.h>
#include <mach-o/loader.h>
#include <mach/mach.h>
#include <pthread.h>

#include "core/system/host.h"

namespace heapline {

bool forEachMapping(const std::function<void(const Mapping&)>& visit, Listing /*listing*/) {
  bool hasAny = false;
  vm_address_t start = 0;
  for (natural_t depth = 0;;) {
    vm_size_t bytes = 0;
    vm_region_submap_short_info_data_64_t region{};
    mach_msg_type_number_t count = VM_REGION_SUBMAP_SHORT_INFO_COUNT_64;
    if (vm_region_recurse_64(mach_task_self(), &start, &bytes, &depth,
                             reinterpret_cast<vm_region_recurse_info_t>(&region),
                             &count) != KERN_SUCCESS)
      return hasAny;
    // The system's libraries are in a map of their own, whose regions the next depth lists.
    if (region.is_submap != 0) {
      depth++;
      continue;
    }
    visit({.range = {start, start + bytes},
           .isReadable = (region.protection & VM_PROT_READ) != 0,
           .isAnonymous = region.external_pager == 0});
    hasAny = true;
    start += bytes;
  }
}

AddressRange findStack() {
  const auto end = reinterpret_cast<Address>(pthread_get_stackaddr_np(pthread_self()));
  return {end - pthread_get_stacksize_np(pthread_self()), end};
}

// A name starts with an underscore here, which dlsym() wants left out.
std::string_view symbolNamesAround(const void* address) {
  Dl_info file{};
  if (dladdr(address, &file) == 0) return {};
  const auto* header = static_cast<const mach_header_64*>(file.dli_fbase);
  const segment_command_64* text = nullptr;
  const segment_command_64* tables = nullptr;
  const symtab_command* symbols = nullptr;
  const auto* at = reinterpret_cast<const char*>(header + 1);
  for (uint32_t left = header->ncmds; left > 0; left--) {
    const auto* command = reinterpret_cast<const load_command*>(at);
    if (command->cmd == LC_SYMTAB) symbols = reinterpret_cast<const symtab_command*>(at);
    if (command->cmd == LC_SEGMENT_64) {
      const auto* segment = reinterpret_cast<const segment_command_64*>(at);
      if (segment->segname == std::string_view(SEG_TEXT)) text = segment;
      if (segment->segname == std::string_view(SEG_LINKEDIT)) tables = segment;
    }
    at += command->cmdsize;
  }
  if (text == nullptr || tables == nullptr || symbols == nullptr) return {};
  const uint64_t offset = tables->vmaddr - text->vmaddr + symbols->stroff - tables->fileoff;
  return {reinterpret_cast<const char*>(header) + offset, symbols->strsize};
}

}  // namespace heapline

#endif

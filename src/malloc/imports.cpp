#include "malloc/imports.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

namespace heapline::native {
namespace {

// The kinds of slot: for calls, for a function's address, and a pointer in the module's data, such
// as in libuv's table of allocators.
#ifdef __aarch64__
constexpr std::array<uint64_t, 3> kSlotTypes = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT,
                                                R_AARCH64_ABS64};
#else
constexpr std::array<uint64_t, 3> kSlotTypes = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#endif

template <typename T>
T* at(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

const ElfW(Phdr) * segmentWith(const Module& module, uint32_t type, Address address) {
  const auto found = std::ranges::find_if(module.segments, [&](const ElfW(Phdr) & segment) {
    return segment.p_type == type && address - (module.base + segment.p_vaddr) < segment.p_memsz;
  });
  return found == module.segments.end() ? nullptr : &*found;
}

class DynamicSection {
 public:
  explicit DynamicSection(const Module& module) : base_(module.base) {
    const auto found = std::ranges::find(module.segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
    if (found != module.segments.end()) entries_ = at<const ElfW(Dyn)>(base_ + found->p_vaddr);
  }

  [[nodiscard]] uint64_t value(int64_t tag) const {
    for (const ElfW(Dyn)* entry = entries_; entry != nullptr && entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }

  // The loader adds the base in place, unless the section is read-only.
  template <typename T>
  [[nodiscard]] const T* table(int64_t tag) const {
    const Address address = value(tag);
    return at<const T>(address < base_ ? base_ + address : address);
  }

  [[nodiscard]] std::span<const ElfW(Rela)> relocations(int64_t tag, int64_t sizeTag) const {
    return {table<ElfW(Rela)>(tag), value(sizeTag) / sizeof(ElfW(Rela))};
  }

 private:
  Address base_;
  const ElfW(Dyn) * entries_ = nullptr;
};

}  // namespace

void forEachImport(const Module& module, const std::function<void(const Import&)>& visit) {
  const DynamicSection dynamic(module);
  const auto* symbols = dynamic.table<ElfW(Sym)>(DT_SYMTAB);
  const auto* names = dynamic.table<char>(DT_STRTAB);
  for (const auto relocations :
       {dynamic.relocations(DT_JMPREL, DT_PLTRELSZ), dynamic.relocations(DT_RELA, DT_RELASZ)}) {
    for (const ElfW(Rela) & relocation : relocations) {
      const uint64_t type = ELF64_R_TYPE(relocation.r_info);
      if (std::ranges::count(kSlotTypes, type) == 0 || relocation.r_offset % sizeof(void*) != 0)
        continue;
      const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      void** slot = at<void*>(module.base + relocation.r_offset);
      void* target = std::atomic_ref(*slot).load();
      const bool isOwnDefinition =
          symbol.st_shndx != SHN_UNDEF && target == at<void>(module.base + symbol.st_value);
      visit({names + symbol.st_name, slot, target,
             type == kSlotTypes[0] && module.contains(target) && !isOwnDefinition,
             symbol.st_shndx == SHN_UNDEF});
    }
  }
}

void redirect(const Module& module, const Import& import, void* target) {
  const auto address = reinterpret_cast<Address>(import.slot);
  const ElfW(Phdr)* segment = segmentWith(module, PT_LOAD, address);
  if (segment == nullptr || (segment->p_flags & PF_W) == 0) return;
  const auto pageBytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const Address page = address - address % pageBytes;
  // The loader makes the RELRO segment read-only, except for a last page that other data shares.
  const ElfW(Phdr)* sealed = segmentWith(module, PT_GNU_RELRO, address);
  const bool isSealed =
      sealed != nullptr && page + pageBytes <= module.base + sealed->p_vaddr + sealed->p_memsz;
  if (isSealed && mprotect(at<void>(page), pageBytes, PROT_READ | PROT_WRITE) != 0) return;
  void* expected = import.target;
  std::atomic_ref(*import.slot).compare_exchange_strong(expected, target);
  if (isSealed) mprotect(at<void>(page), pageBytes, PROT_READ);
}

}  // namespace heapline::native

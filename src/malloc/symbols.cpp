#include "malloc/symbols.h"

#include <cxxabi.h>

#include <algorithm>
#include <fstream>

namespace heapline::native {
namespace {

constexpr size_t kSymbolsAtOnce = 2048;
constexpr size_t kMaxNameBytes = 4096;

// Fewer, or none, where the file ends.
template <typename T>
std::vector<T> readAt(std::ifstream& file, uint64_t offset, size_t count) {
  std::vector<T> items(count);
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  items.resize(static_cast<size_t>(file.gcount()) / sizeof(T));
  return items;
}

std::string demangle(const std::string& name) {
  // Without this, a C function called `f` would come out as `float`.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(char*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), [](char* text) { free(text); });
  return plain ? plain.get() : name;
}

std::vector<ElfW(Shdr)> sectionsOf(std::ifstream& file, const Module& module) {
  const auto header = readAt<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty()) return {};
  const auto segments = readAt<ElfW(Phdr)>(file, header[0].e_phoff, header[0].e_phnum);
  return module.hasSegments(segments)
             ? readAt<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum)
             : std::vector<ElfW(Shdr)>();
}

}  // namespace

void nameOffsets(const Module& module, std::map<uint64_t, std::string>& nameByOffset) {
  std::ifstream file(module.name.empty() ? "/proc/self/exe" : module.name, std::ios::binary);
  const auto sections = sectionsOf(file, module);
  // A stripped file still has the symbols that it exports.
  auto symbols = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  if (symbols == sections.end())
    symbols = std::ranges::find(sections, SHT_DYNSYM, &ElfW(Shdr)::sh_type);
  if (symbols == sections.end() || symbols->sh_link >= sections.size()) return;
  const uint64_t names = sections[symbols->sh_link].sh_offset;
  const uint64_t count = symbols->sh_size / sizeof(ElfW(Sym));
  for (uint64_t first = 0; first < count; first += kSymbolsAtOnce) {
    const auto some = readAt<ElfW(Sym)>(file, symbols->sh_offset + first * sizeof(ElfW(Sym)),
                                        std::min(kSymbolsAtOnce, count - first));
    if (some.empty()) return;
    for (const ElfW(Sym) & symbol : some) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      for (auto at = nameByOffset.lower_bound(symbol.st_value);
           at != nameByOffset.end() && at->first - symbol.st_value < symbol.st_size; ++at) {
        const auto text = readAt<char>(file, names + symbol.st_name, kMaxNameBytes);
        at->second = demangle({text.begin(), std::ranges::find(text, '\0')});
      }
    }
  }
}

}  // namespace heapline::native

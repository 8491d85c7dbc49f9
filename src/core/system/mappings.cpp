#include "core/system/mappings.h"

#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

namespace heapline {
namespace {

// 7f3a5c000000-7f3a5c021000 rw-p 00000000 00:00 0    [heap]
Mapping parseMapping(const std::string& line) {
  char* rest = nullptr;
  Mapping mapping;
  mapping.range.start = std::strtoull(line.c_str(), &rest, 16);
  mapping.range.end = std::strtoull(rest + 1, &rest, 16);
  // Parts of the kernel's [vvar] fault when they are read. So it counts as unreadable, and so do
  // [vdso] and [vsyscall].
  const bool isKernels = line.find(" [v") != std::string::npos;
  mapping.isReadable = rest[1] == 'r' && !isKernels;
  mapping.isAnonymous = line.find(" 00:00 0") != std::string::npos && !isKernels;
  return mapping;
}

}  // namespace

bool forEachMapping(const char* file, const std::function<void(const Mapping&)>& visit) {
  std::ifstream lines(file);
  std::optional<Mapping> mapping;
  for (std::string line; std::getline(lines, line);) {
    const bool isDetail = line[0] >= 'A' && line[0] <= 'Z';
    if (!isDetail) {
      if (mapping) visit(*mapping);
      mapping = parseMapping(line);
    } else if (mapping && line.starts_with("VmFlags:")) {
      mapping->isKeptFromChildren = line.find(" dc") != std::string::npos;
    }
  }
  if (mapping) visit(*mapping);
  return mapping.has_value();
}

}  // namespace heapline

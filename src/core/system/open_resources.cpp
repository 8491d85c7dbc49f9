#include "core/system/open_resources.h"

#ifdef __linux__
#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "core/system/host.h"

namespace heapline {
namespace {

template <typename Visit>
void forEachEntry(const char* folder, const Visit& visit) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; at != end; at.increment(error))
    visit(at->path());
}

}  // namespace

OpenResources countOpenResources() {
  OpenResources open;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  open.descriptorLimit = limit.rlim_cur;
  forEachEntry("/proc/self/fd", [&](const std::filesystem::path& entry) {
    struct stat status {};
    if (fstat(std::stoi(entry.filename()), &status) == 0)
      (S_ISSOCK(status.st_mode) ? open.sockets : open.files)++;
  });
  forEachEntry("/proc/self/task", [&](const std::filesystem::path& entry) {
    open.threads++;
    std::ifstream children(entry / "children");
    for (int pid = 0; children >> pid;) open.children++;
  });
  return open;
}

double usedShareOfMappings() {
  double limit = 0;
  double count = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> limit;
  forEachMapping([&](const Mapping&) { count++; });
  return limit > 0 ? count / limit : 0;
}

}  // namespace heapline

#else

heapline::OpenResources heapline::countOpenResources() { return {}; }
double heapline::usedShareOfMappings() { return 0; }

#endif

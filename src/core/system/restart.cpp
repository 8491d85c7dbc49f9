#include "core/system/restart.h"

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace heapline {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

void restartProcess(std::vector<std::string> arguments, std::vector<std::string> environment,
                    const std::vector<int>& descriptors) {
  // By its real path, from which the kernel takes the process's name.
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  // Node has marked all that it inherited to be closed by an exec.
  for (const int descriptor : descriptors) fcntl(descriptor, F_SETFD, 0);
  execve(program.c_str(), pointersTo(arguments).data(), pointersTo(environment).data());
  for (const int descriptor : descriptors) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

}  // namespace heapline

#else

// NOLINTNEXTLINE(performance-unnecessary-value-param)
void heapline::restartProcess(std::vector<std::string>, std::vector<std::string>,
                              const std::vector<int>&) {}

#endif

#include "capture/fork/capture_turn.h"

#ifdef __linux__
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <thread>

#include "capture/recorders/memory.h"

namespace heapline {
namespace {

constexpr auto kTryEvery = std::chrono::milliseconds(10);

// The lock is the name of an abstract socket, which only one process can bind. Unlike a lock file,
// it needs no folder that can be written, and the kernel frees it when its owner dies.
sockaddr_un addressForThisGroup() {
  std::string groups;
  std::getline(std::ifstream("/proc/self/cgroup"), groups, '\0');
  const std::string name = "heapline-turn-" + std::to_string(geteuid()) + "-" +
                           std::to_string(std::hash<std::string>()(groups));
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

}  // namespace

CaptureTurn::CaptureTurn(double longestWaitMs)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_un address = addressForThisGroup();
  const double startedMs = nowMs();
  while (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno == EADDRINUSE && nowMs() - startedMs < longestWaitMs)
    std::this_thread::sleep_for(kTryEvery);
}

CaptureTurn::~CaptureTurn() {
  if (socket_ >= 0) close(socket_);
}

}  // namespace heapline

#else

namespace heapline {

CaptureTurn::CaptureTurn(double) {}
CaptureTurn::~CaptureTurn() = default;

}  // namespace heapline

#endif

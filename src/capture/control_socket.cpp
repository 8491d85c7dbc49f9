#include "capture/control_socket.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <sstream>
#include <thread>

namespace heapline {
namespace {

constexpr size_t kMaxRequestBytes = 64;
constexpr double kMaxDurationMs = 2147483648.0;

sockaddr_un addressOf(const std::string& folder, int pid) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  std::strncpy(address.sun_path, (folder + "/" + std::to_string(pid)).c_str(),
               sizeof address.sun_path - 1);
  return address;
}

int keepFromChildren(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
}

// Node ignores SIGPIPE, so a peer that has gone is only a failed write.
void sendAndClose(int connection, std::string_view text) {
  for (ssize_t sent = 0; !text.empty() && (sent = write(connection, text.data(), text.size())) > 0;)
    text.remove_prefix(static_cast<size_t>(sent));
  close(connection);
}

void answer(int connection, const RequestHandler& handler) {
  std::string line;
  for (char c = 0; line.size() < kMaxRequestBytes && read(connection, &c, 1) == 1 && c != '\n';)
    line += c;
  CaptureRequest request;
  const bool isValid =
      std::istringstream(line) >> request.kind >> request.durationMs &&
      request.durationMs <= kMaxDurationMs &&
      (request.kind == "snapshot" || request.kind == "profile" || request.kind == "timeline");
  sendAndClose(connection, isValid ? handler(request) : "");
}

}  // namespace

std::string serveRequests(const std::string& folder, const RequestHandler& handler) {
  static sockaddr_un address;
  address = addressOf(folder, getpid());
  struct stat status {};
  mkdir(folder.c_str(), 0700);
  if (lstat(folder.c_str(), &status) != 0) return "cannot create " + folder;
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077U) != 0)
    return folder + " is not private to this user";
  unlink(address.sun_path);  // Left by an earlier process with this id.
  const int listener = keepFromChildren(socket(AF_UNIX, SOCK_STREAM, 0));
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener, 8) != 0) {
    close(listener);
    return "cannot listen in " + folder;
  }
  static_cast<void>(std::atexit([] { unlink(address.sun_path); }));
  std::thread([listener, handler] {
    for (;;) {
      const int connection = accept(listener, nullptr, nullptr);
      if (connection >= 0) {
        std::thread(answer, keepFromChildren(connection), handler).detach();
      } else if (errno != EINTR) {
        sleep(1);  // Out of descriptors, most likely.
      }
    }
  }).detach();
  return {};
}

void forwardRequest(const std::string& folder, int pid, const CaptureRequest& request) {
  const sockaddr_un address = addressOf(folder, pid);
  const int connection = keepFromChildren(socket(AF_UNIX, SOCK_STREAM, 0));
  fcntl(connection, F_SETFL, O_NONBLOCK);
  const bool isArmed =
      connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  sendAndClose(connection,
               isArmed ? request.kind + " " + std::to_string(request.durationMs) + "\n" : "");
}

}  // namespace heapline

#else

namespace heapline {

std::string serveRequests(const std::string&, const RequestHandler&) {
  return "Windows is not supported";
}
void forwardRequest(const std::string&, int, const CaptureRequest&) {}

}  // namespace heapline

#endif

#include "capture/triggers/control_socket.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <sstream>

namespace heapline {
namespace {

constexpr size_t kMaxRequestBytes = 64;
constexpr double kMaxNumber = 2147483648.0;
constexpr int kBacklog = 8;

std::string pathOf(const SocketPlace& place, int pid) {
  return place.folder + "/" + std::to_string(pid) + place.suffix;
}

sockaddr_un addressOf(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

// It fills the whole address, since Node's majors disagree on how long a shorter one is.
sockaddr_un abstractAddressOf(std::string path) {
  sockaddr_un address = addressOf("");
  path.resize(sizeof address.sun_path - 1, '.');
  path.copy(&address.sun_path[1], path.size());
  return address;
}

// Returns a descriptor, or -1. `join` is `bind` or `connect`.
int socketAt(const sockaddr_un& address, int (*join)(int, const sockaddr*, socklen_t)) {
  const int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  fcntl(descriptor, F_SETFL, O_NONBLOCK);
  if (join(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return descriptor;
  close(descriptor);
  return -1;
}

#ifdef __linux__
constexpr bool kHasAbstractSockets = true;

bool isOwnUserOrRoot(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}
#else
constexpr bool kHasAbstractSockets = false;

bool isOwnUserOrRoot(int) { return false; }
#endif

std::optional<ControlRequest> parseRequest(const std::string& line) {
  ControlRequest request;
  std::istringstream words(line);
  const bool isValid = words >> request.verb >> request.number && request.number >= 0 &&
                       request.number <= kMaxNumber;
  for (std::string word; words >> word;) {
    if (word == "strings") request.strings = true;
    if (word == "into") words >> request.into;
  }
  return isValid ? std::optional(request) : std::nullopt;
}

// It deletes itself when it has answered.
class Connection {
 public:
  Connection(uv_stream_t* listener, const RequestHandler& handler, bool isOpenToAll)
      : handler_(handler) {
    uv_pipe_init(listener->loop, &pipe_, 0);
    pipe_.data = this;
    int descriptor = -1;
    if (uv_accept(listener, stream()) != 0 ||
        uv_fileno(reinterpret_cast<uv_handle_t*>(&pipe_), &descriptor) != 0 ||
        (isOpenToAll && !isOwnUserOrRoot(descriptor)))
      close();
    else
      read([](uv_stream_t* pipe, ssize_t count, const uv_buf_t*) { of(pipe).receive(count); });
  }

 private:
  template <typename Handle>
  static Connection& of(Handle* handle) {
    return *static_cast<Connection*>(handle->data);
  }
  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&pipe_); }

  void read(uv_read_cb onRead) {
    const auto offerBuffer = [](uv_handle_t* pipe, size_t, uv_buf_t* buffer) {
      Connection& self = of(pipe);
      *buffer = uv_buf_init(self.line_.data() + self.received_, kMaxRequestBytes - self.received_);
    };
    if (uv_read_start(stream(), offerBuffer, onRead) != 0) close();
  }

  // A negative count is the end of the input, or a full buffer.
  void receive(ssize_t count) {
    if (count > 0) received_ += static_cast<unsigned>(count);
    const std::string line(line_.data(), received_);
    if (count >= 0 && line.find('\n') == std::string::npos) return;
    uv_read_stop(stream());
    const auto request = parseRequest(line);
    if (!request) return close();
    handler_(*request, [this](std::string text, std::function<void()> onHangUp) {
      onHangUp_ = std::move(onHangUp);
      answer(std::move(text));
    });
  }

  // Node ignores SIGPIPE, so a peer that has gone is only a failed write.
  void answer(std::string text) {
    answer_ = std::move(text);
    const uv_buf_t buffer = uv_buf_init(answer_.data(), static_cast<unsigned>(answer_.size()));
    if (uv_write(&write_, stream(), &buffer, 1,
                 [](uv_write_t* write, int) { of(write->handle).awaitHangUp(); }) != 0)
      close();
  }

  void awaitHangUp() {
    if (!onHangUp_) return close();
    read([](uv_stream_t* pipe, ssize_t count, const uv_buf_t*) {
      if (count != 0) of(pipe).close();
    });
  }

  void close() {
    if (onHangUp_) onHangUp_();
    uv_close(reinterpret_cast<uv_handle_t*>(&pipe_), [](uv_handle_t* pipe) { delete &of(pipe); });
  }

  const RequestHandler& handler_;
  uv_pipe_t pipe_{};
  uv_write_t write_{};
  std::array<char, kMaxRequestBytes> line_{};
  unsigned received_ = 0;
  std::string answer_;
  std::function<void()> onHangUp_;
};

struct Listener {
  std::string path;
  RequestHandler handler;
  bool isAbstract;
  uv_pipe_t pipe{};
};

bool makePrivateFolder(const std::string& folder) {
  struct stat status {};
  mkdir(folder.c_str(), 0700);
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & 077U) == 0;
}

}  // namespace

std::string serveRequests(uv_loop_t* loop, const SocketPlace& place, RequestHandler handler) {
  const std::string path = pathOf(place, getpid());
  int descriptor = -1;
  if (makePrivateFolder(place.folder)) {
    unlink(path.c_str());  // Left by an earlier process with this id.
    descriptor = socketAt(addressOf(path), bind);
  }
  const bool isAbstract = descriptor < 0 && kHasAbstractSockets;
  if (isAbstract) descriptor = socketAt(abstractAddressOf(path), bind);
  if (descriptor < 0)
    return "cannot listen in " + place.folder + ", which must be this user's alone";
  static auto* const listener = new Listener{path, std::move(handler), isAbstract};
  uv_pipe_init(loop, &listener->pipe, 0);
  const auto onConnection = [](uv_stream_t* stream, int error) {
    if (error == 0) new Connection(stream, listener->handler, listener->isAbstract);
  };
  if (uv_pipe_open(&listener->pipe, descriptor) != 0 ||
      uv_listen(reinterpret_cast<uv_stream_t*>(&listener->pipe), kBacklog, onConnection) != 0) {
    uv_close(reinterpret_cast<uv_handle_t*>(&listener->pipe), nullptr);
    return "cannot listen in " + place.folder;
  }
  if (!isAbstract) static_cast<void>(std::atexit([] { unlink(listener->path.c_str()); }));
  return {};
}

void forwardRequest(const SocketPlace& place, int pid, const CaptureRequest& request) {
  const std::string path = pathOf(place, pid);
  int connection = socketAt(addressOf(path), connect);
  if (connection < 0 && kHasAbstractSockets)
    connection = socketAt(abstractAddressOf(path), connect);
  if (connection < 0) return;
  const std::string line = request.kind + " " + std::to_string(request.durationMs) + "\n";
  send(connection, line.data(), line.size(), 0);
  close(connection);
}

}  // namespace heapline

#else

namespace heapline {

std::string serveRequests(uv_loop_t*, const SocketPlace&, RequestHandler) {
  return "Windows is not supported";
}
void forwardRequest(const SocketPlace&, int, const CaptureRequest&) {}

}  // namespace heapline

#endif

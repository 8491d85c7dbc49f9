// The one exception type that crosses layers. The binding turns it into a JavaScript Error.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <utility>

namespace heapline {

class Error : public std::runtime_error {
 public:
  // `code` is a literal: what follows ERR_HEAPLINE_ in docs/errors.md.
  Error(const char* code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] const char* code() const { return code_; }

 private:
  const char* code_;
};

// Call it when a file has just failed to open, before blaming the file.
inline void throwIfOutOfDescriptors(const char* code) {
  if (errno == EMFILE || errno == ENFILE) {
    throw Error(code,
                "No more files can be opened, so the program may be leaking sockets or files. "
                "Raise its limit, as with `ulimit -n` or `prlimit --nofile`.");
  }
}

}  // namespace heapline

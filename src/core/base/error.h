// The one exception type that crosses layers. The binding turns it into a JavaScript Error.
#pragma once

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

}  // namespace heapline

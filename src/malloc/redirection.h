// Puts the hooks into the modules' imports, and takes them out again. One thread at a time.
#pragma once

#include <string>
#include <vector>

#include "malloc/modules.h"

namespace heapline::native {

class Redirection {
 public:
  // `v8Code` is any address in V8. What V8 maps is its heap, which is counted elsewhere.
  explicit Redirection(const void* v8Code);
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection();

  // It leaves alone what has been done already.
  void apply(const std::vector<Module>& modules);

  // The modules that seem to get memory from the system and divide it up themselves, so that the
  // hooks do not see their allocations.
  [[nodiscard]] const std::vector<std::string>& unseenModules() const { return unseenModules_; }

 private:
  void applyTo(const Module& module);

  const void* v8Code_;
  std::vector<std::string> unseenModules_;
};

}  // namespace heapline::native

// Numbers that stand in for redacted texts. Equal texts get equal numbers, and no table of the
// texts is needed for that: a number is the start of a keyed SHA-256, and the key is never written.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heapline::walker {

class Pseudonyms {
 public:
  // False in a Node that was built without OpenSSL.
  static bool areAvailable();

  Pseudonyms();
  [[nodiscard]] uint64_t of(std::string_view text) const;

 private:
  std::array<char, 16> key_{};
};

}  // namespace heapline::walker

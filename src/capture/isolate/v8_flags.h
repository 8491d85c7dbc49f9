// Turns V8 flags off for a while. Flags belong to the process, so overlapping requests from any
// thread are counted, and a flag that the user turned off is left off.
#pragma once

#include <string>
#include <vector>

namespace heapline {

class FlagsOff {
 public:
  // Each flag must be on by default, and one that V8 reads each time it needs it.
  explicit FlagsOff(std::vector<std::string> flags);
  FlagsOff(const FlagsOff&) = delete;
  FlagsOff& operator=(const FlagsOff&) = delete;
  ~FlagsOff();

  // Node's own options and NODE_OPTIONS, as one text.
  static void setCommandLine(std::string text);

 private:
  std::vector<std::string> flags_;
};

// Turns one on for a moment, unless the program has.
class FlagOn {
 public:
  explicit FlagOn(std::string flag);
  FlagOn(const FlagOn&) = delete;
  FlagOn& operator=(const FlagOn&) = delete;
  ~FlagOn();

 private:
  std::string flag_;
};

}  // namespace heapline

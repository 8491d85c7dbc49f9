// The constants that V8 publishes for debuggers, as symbols named v8dbg_… in Node's binary.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace heapline::walker {

class Postmortem {
 public:
  // Takes the dynamic linker's lock, so call it before forking.
  static const Postmortem& ofThisProcess();

  // A plain constant, or a field's offset as "JSFunction.shared". Fails the check if there is none.
  [[nodiscard]] size_t number(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return numbers_.contains(name); }
  // An instance type, as "JS_ARRAY", or kNoType.
  [[nodiscard]] int type(std::string_view name) const;
  [[nodiscard]] const std::map<int, std::string>& classesByType() const { return classes_; }

  static constexpr int kNoType = -1;

 private:
  Postmortem();
  void addSymbolsIn(std::string_view names);
  void add(std::string_view name, int value);

  std::map<std::string, int, std::less<>> numbers_;
  std::map<std::string, int, std::less<>> types_;
  std::map<int, std::string> classes_;
};

}  // namespace heapline::walker

// Something that can write a snapshot: heapline's walker, or V8's generator.
#pragma once

#include <optional>
#include <span>

#include "capture/fork/headroom.h"
#include "core/system/address_range.h"

namespace heapline {

class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual const char* name() const = 0;
  // Comes before each attempt.
  virtual Needs plan(const HeapSizes& heap, bool forks) = 0;
  // The child's nice value. If the program's own is higher, the child keeps that.
  [[nodiscard]] virtual int niceness() const = 0;
  // Whether the child runs V8's collector. See pool_parking.h.
  [[nodiscard]] virtual bool collects() const = 0;

  // On the isolate's thread, just before the fork.
  virtual void prepare() {}
  // In the child. What it returns goes to conclude().
  virtual bool write(ByteSink& sink, std::span<const AddressRange> v8Pages) = 0;
  // On the isolate's thread, in place of both.
  virtual void writeInPlace(ByteSink& sink) = 0;
  // In the parent, after every attempt. There is no result if it has failed.
  virtual void conclude(std::optional<bool> /*result*/) {}
  // From now on, it is to leave out the steps that the result can do without.
  virtual void beCautious() {}
};

}  // namespace heapline

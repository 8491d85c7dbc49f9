// All that heapline keeps for one isolate, in native memory so that it is not in its own results.
//
// Test runners evaluate lib many times in one thread, so JavaScript cannot know what is running:
// this does. It is made on first use, and destroyed when the thread's environment ends.
#pragma once

#include <uv.h>
#include <v8.h>

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "capture/isolate/loop_timer.h"
#include "capture/isolate/v8_compat.h"
#include "capture/looks/census.h"
#include "capture/looks/followed_thread.h"
#include "capture/looks/observed_thread.h"
#include "capture/looks/watch.h"
#include "capture/recorders/object_ids.h"
#include "capture/recorders/sampler.h"
#include "capture/recorders/tracker.h"
#include "capture/triggers/triggers.h"
#include "core/base/error.h"

namespace heapline {

// Holds the isolate's one sampler, or its one tracker. Each start gives out a new ticket, which
// later calls have to show, so that the handle of an earlier recording cannot reach a later one.
template <typename Recorder>
class RecorderSlot {
 public:
  explicit RecorderSlot(const char* busyMessage) : busyMessage_(busyMessage) {}

  [[nodiscard]] bool isFree() const { return !recorder_; }
  void throwIfBusy() {
    if (recorder_ && recorder_->isLost()) recorder_.reset();
    if (recorder_) throw Error("ALREADY_STARTED", busyMessage_);
  }

  template <typename... Arguments>
  uint32_t start(Arguments&&... arguments) {
    throwIfBusy();
    recorder_ = std::make_unique<Recorder>(std::forward<Arguments>(arguments)...);
    return ++ticket_;
  }

  // Null if it has ended.
  Recorder* find(uint32_t ticket) { return ticket == ticket_ ? recorder_.get() : nullptr; }

  Recorder& get(uint32_t ticket) {
    if (Recorder* recorder = find(ticket)) return *recorder;
    throw Error("INTERRUPTED", "A debugger ended this recording, and it is gone. Start a new one.");
  }

  void stop(uint32_t ticket) {
    if (ticket == ticket_) recorder_.reset();
  }

 private:
  const char* busyMessage_;
  std::unique_ptr<Recorder> recorder_;
  uint32_t ticket_ = 0;
};

// What stays the same throughout a hunt: objects keep their ids, and functions are not inlined, so
// that they stay in the stacks.
struct HuntConditions {
  explicit HuntConditions(ObjectIds& objectIds) : ids(objectIds) {}
  ObjectIds::Lease ids;
  FlagsOff noInlining{compat::inliningFlags()};
  Censuses censuses;
  std::optional<NativeSampler> nativeSampler;  // Only during one step of the hunt.
};

struct IsolateState {
  // Call on the isolate's thread, from JavaScript.
  static IsolateState& current();

  explicit IsolateState(v8::Isolate* ownIsolate);
  IsolateState(const IsolateState&) = delete;
  IsolateState& operator=(const IsolateState&) = delete;
  ~IsolateState() {
    triggers.reset();  // It lets go of its known objects through the mailbox.
    followed.reset();
    mailbox->close();
  }

  // Takes V8's one sampler from the watch or from `heapline run`, if one has it. Returns the
  // ticket.
  uint32_t startSampler(const Sampler::Options& options);

  v8::Isolate* isolate;
  uv_loop_t* loop;
  v8::Platform* platform;
  std::shared_ptr<Mailbox> mailbox;
  // In this order, because members are destroyed last to first and the recorders lease ids.
  ObjectIds ids;
  std::optional<HuntConditions> hunt;
  RecorderSlot<Sampler> sampler{
      "A sampler is already running in this thread, and V8 has only one. Stop it first."};
  RecorderSlot<Tracker> tracker{
      "A timeline is already being recorded in this thread, and V8 can record only one. Stop it "
      "first."};
  std::unique_ptr<Watch> watch;
  std::optional<ObservedThread> observed;
  std::unique_ptr<FollowedThread> followed;
  std::optional<PeakWatch> observedPeak;  // For `heapline diagnose`.
  std::optional<PeakWatch> measuredPeak;
  std::list<LoopTimer> delays;
  std::optional<Triggers> triggers;
};

}  // namespace heapline

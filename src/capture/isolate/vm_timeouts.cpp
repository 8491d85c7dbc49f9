#include "capture/isolate/vm_timeouts.h"

#ifdef __linux__
#include "capture/fork/capture_queue.h"
#include "core/system/host.h"

namespace heapline {
namespace {

constexpr double kCheckEveryMs = 10;
constexpr int kChecks = 300;

// What Node keeps on the stack for as long as a script with a timeout runs.
struct Watchdog {
  v8::Isolate* isolate;
  uv_thread_t thread;
  uv_loop_t loop;
  uv_async_t wake;
  uv_timer_t timer;
  const uint8_t* hasFired;
};

// Its handles point at the loop beside them, which no other data does by chance. The remains of an
// earlier one have a closed `wake` and a closed loop. The timer is closed as soon as it has fired.
[[gnu::no_sanitize_address]] bool isRunningWatchdog(const Watchdog& found, v8::Isolate* isolate) {
  return found.isolate == isolate && found.wake.loop == &found.loop &&
         found.timer.loop == &found.loop && found.wake.type == UV_ASYNC &&
         found.timer.type == UV_TIMER &&
         uv_is_closing(reinterpret_cast<const uv_handle_t*>(&found.wake)) == 0 &&
         uv_backend_fd(&found.loop) > 0;
}

// Asking twice does no harm: once a watchdog has fired, Node cancels the termination when the
// script has ended.
[[gnu::no_sanitize_address]] void terminateIfTimeIsUp() {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const auto* inner = static_cast<const uint8_t*>(__builtin_frame_address(0));
  const Address outer = findStack().end;
  for (const uint8_t* at = inner; reinterpret_cast<Address>(at) + sizeof(Watchdog) <= outer;
       at += alignof(Watchdog)) {
    const auto& found = *reinterpret_cast<const Watchdog*>(at);
    if (isRunningWatchdog(found, isolate) && found.hasFired > inner &&
        reinterpret_cast<Address>(found.hasFired) < outer && *found.hasFired == 1)
      return isolate->TerminateExecution();
  }
}

void check(const std::shared_ptr<Mailbox>& mailbox, int checksLeft) {
  if (checksLeft == 0) return;
  CaptureQueue::instance().post(
      [mailbox, checksLeft] {
        mailbox->postLater(terminateIfTimeIsUp);
        check(mailbox, checksLeft - 1);
      },
      kCheckEveryMs);
}

}  // namespace

void enforceVmTimeouts(const std::shared_ptr<Mailbox>& mailbox) { check(mailbox, kChecks); }

}  // namespace heapline

#else

void heapline::enforceVmTimeouts(const std::shared_ptr<Mailbox>&) {}

#endif

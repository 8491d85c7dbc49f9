#include "capture/on_demand.h"

#include <cstdio>

#include "capture/isolate_state.h"
#include "capture/snapshot_job.h"
#include "core/base/text.h"
#include "core/format/profile_file.h"

namespace heapline {
namespace {

constexpr uint64_t kSamplingInterval = 32768;
constexpr int kStackDepth = 256;
constexpr double kTimelineIntervalMs = 50;
// Sibling threads and processes start on one signal, but not at the same instant.
constexpr auto kSiblingsStartWithin = std::chrono::milliseconds(500);

void sleepMs(double ms) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(ms));
}

// Stops a recorder however the capture ends, even if the thread is blocked for long.
template <typename Finish, typename Stop>
void finishAndStop(Mailbox& mailbox, Finish finish, Stop stop) {
  std::exception_ptr failure;
  try {
    finish();
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    while (!mailbox.call(stop, 1000)) {
    }
  } catch (const Error&) {
    // The thread has ended, which stopped it.
  }
  if (failure) std::rethrow_exception(failure);
}

void record(const ArmedThread& thread, const CaptureRequest& request, SnapshotOrder order) {
  Mailbox& mailbox = *thread.mailbox;
  openDestination(
      order.destination);  // Refuses a bad folder before the recording rather than after.
  uint32_t ticket = 0;
  if (request.kind == "timeline") {
    callPatiently(mailbox, [&] {
      IsolateState& state = IsolateState::current();
      ticket = state.tracker.start(
          state.isolate, state.loop, state.ids,
          Tracker::Options{thread.settings.stacks, !thread.settings.stacks, kTimelineIntervalMs});
    });
    sleepMs(request.durationMs);
    order.tracker = ticket;
    finishAndStop(
        mailbox, [&] { runSnapshotJob(mailbox, order); },
        [&] { IsolateState::current().tracker.stop(ticket); });
    return;
  }
  callPatiently(mailbox, [&] {
    ticket = IsolateState::current().startSampler(
        {kSamplingInterval, kStackDepth, false, false, true, thread.settings.ownFolder});
  });
  sleepMs(request.durationMs);
  AllocationProfile profile;
  finishAndStop(
      mailbox,
      [&] {
        callPatiently(mailbox,
                      [&] { profile = IsolateState::current().sampler.get(ticket).read(); });
      },
      [&] { IsolateState::current().sampler.stop(ticket); });
  const auto sink = openDestination(order.destination);
  writeProfile(profile, *sink);
  sink->finish();
}

}  // namespace

CaptureResult captureOnDemand(const ArmedThread& thread, const CaptureRequest& request,
                              const std::string& trigger) {
  const OnDemandSettings& settings = thread.settings;
  const auto started = std::filesystem::file_time_type::clock::now();
  CaptureResult result{thread.threadId, settings.folder.newFile(
                                            uv_os_getpid(), thread.threadId, trigger,
                                            ".heap" + request.kind + (settings.gzip ? ".gz" : ""))};
  try {
    std::error_code ignored;  // Opening the file gives the better message.
    std::filesystem::create_directories(pathFromUtf8(settings.folder.path), ignored);
    const SnapshotOrder order{{result.file, settings.gzip, settings.knownCode},
                              settings.forks,
                              settings.keepIds && trigger != "oom",
                              settings.force};
    if (request.kind == "snapshot") {
      runSnapshotJob(*thread.mailbox, order);
    } else {
      record(thread, request, order);
    }
    settings.folder.prune(started - kSiblingsStartWithin);
  } catch (const Error& error) {
    result = {thread.threadId, {}, error.code(), error.what()};
  } catch (const std::exception& error) {
    result = {thread.threadId, {}, "CAPTURE_FAILED", error.what()};
  }
  const std::string line = result.errorCode.empty()
                               ? "heapline: wrote " + result.file + "\n"
                               : "heapline: no " + request.kind + " of process " +
                                     std::to_string(uv_os_getpid()) + ", thread " +
                                     std::to_string(thread.threadId) + ": " + result.message +
                                     " [ERR_HEAPLINE_" + result.errorCode + "]\n";
  static_cast<void>(std::fputs(line.c_str(), stderr));
  return result;
}

}  // namespace heapline

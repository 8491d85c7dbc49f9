// Snapshots to files, captures on demand, and the censuses of `heapline run`.
#include <future>

#include "binding/calls.h"
#include "binding/rows.h"
#include "capture/fork/capture_queue.h"
#include "capture/fork/forked_child.h"
#include "capture/isolate/isolate_state.h"
#include "capture/isolate/vm_timeouts.h"
#include "capture/snapshots/snapshot_job.h"
#include "capture/snapshots/walker_engine.h"
#include "capture/triggers/dispatcher.h"
#include "core/system/restart.h"

#ifdef __linux__
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#endif

namespace heapline {
namespace {

// A heap's text is seldom over three times its size. Pages that are not written cost nothing.
constexpr size_t kMostTextPerByte = 16;
constexpr size_t kMostSummaryBytes = size_t{64} << 20U;

struct PendingSnapshot {
  std::future<SnapshotOutcome> outcome;
  std::shared_ptr<SharedText> text;     // If it goes to no file.
  std::shared_ptr<SharedText> summary;  // Of a timeline. It stays empty unless the walker writes.
};

// The young generation is part of V8's limit, but survivors cannot stay there.
uint64_t heapLimitOf(Napi::Object given) {
  v8::HeapStatistics heap;
  v8::Isolate::GetCurrent()->GetHeapStatistics(&heap);
  const Napi::Value megabytes = given.Get("oldSpaceMb");
  const uint64_t oldSpaceBytes = megabytes.IsNumber()
                                     ? uint64_t{megabytes.As<Napi::Number>().Uint32Value()} << 20U
                                     : UINT64_MAX;
  return std::min<uint64_t>(heap.heap_size_limit(), oldSpaceBytes);
}

bool canQueue(const SnapshotOrder& order) {
  try {
    CaptureQueue::instance();
    return true;
  } catch (const NoProcess&) {
    const SnapshotOptions& options = order.options;
    if (!options.mayStop || options.keepIds || !whyNoWalker(order).empty()) throw;
    return false;
  }
}

// (output?, options with tracker?) → a handle for pollSnapshot
Napi::Value startSnapshot(const Call& call) {
  const auto given = call[1].As<Napi::Object>();
  SnapshotOrder order{{}, snapshotOptionsOf(given)};
  auto pending = std::make_shared<PendingSnapshot>();
  if (call[0].IsObject()) {
    order.destination = destinationArgument(call, 0);
  } else {
    order.destination.memory = pending->text = std::make_shared<SharedText>(
        kMostSummaryBytes + kMostTextPerByte * measureHeap(v8::Isolate::GetCurrent()).bytes());
  }
  if (given.Get("tracker").IsNumber())
    order.tracker = given.Get("tracker").As<Napi::Number>().Uint32Value();
  order.options.forks = order.options.forks && canQueue(order);
  if (order.tracker && whyNoWalker(order).empty()) {
    pending->summary = std::make_shared<SharedText>(kMostSummaryBytes);
    order.onWritten = [text = pending->summary](const HeapSummary& summary) {
      if (const std::string json = heapJson(summary); json.size() <= kMostSummaryBytes)
        text->openSink()->write(json);
    };
  }
  const auto outcome = std::make_shared<std::promise<SnapshotOutcome>>();
  pending->outcome = outcome->get_future();
  const auto step = [job = makeSnapshotJob(IsolateState::current().mailbox, order), outcome] {
    outcome->set_value(job());
  };
  if (order.options.forks) {
    CaptureQueue::instance().postPatiently(step, [outcome](const std::exception_ptr& failure) {
      if (failure) outcome->set_exception(failure);
    });
  } else {
    step();
  }
  return makeHandle(call.Env(), std::move(pending));
}

// Undefined until it has ended.
Napi::Value pollSnapshot(const Call& call) {
  PendingSnapshot& pending = *handleValue<PendingSnapshot>(call[0]);
  if (pending.outcome.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return {};
  // Work that the job has posted to this thread, such as ObjectIds::takeBack(), has to be done
  // before the caller goes on.
  Mailbox::deliver();
  const SnapshotOutcome outcome = pending.outcome.get();
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("mode", outcome.hasForked ? "fork" : "inline");
  result.Set("engine", outcome.engine);
  if (!outcome.engineReason.empty()) result.Set("engineReason", outcome.engineReason);
  result.Set("pauseMs", outcome.pauseMs);
  result.Set("attempts", outcome.attempts);
  if (const auto text = std::exchange(pending.text, nullptr)) {
    auto pipe = std::make_shared<MemoryPipe>();
    pipe->write(text->text());
    result.Set("pipe", makeHandle(call.Env(), std::move(pipe)));
  }
  if (const auto summary = std::exchange(pending.summary, nullptr);
      summary && outcome.engine == "walker")
    result.Set("summary", std::string(summary->text()));
  return result;
}

// (settings) Returns why `heapline capture` cannot reach the process, or "". From outside, a thread
// that has armed itself is left as it is.
Napi::Value arm(const Call& call) {
  const auto given = call[0].As<Napi::Object>();
  const auto text = [&](const char* name) -> std::string {
    return given.Get(name).As<Napi::String>();
  };
  const auto amount = [&](const char* name) {
    return static_cast<uint64_t>(given.Get(name).As<Napi::Number>().Int64Value());
  };
  const auto flag = [&](const char* name) -> bool { return given.Get(name).ToBoolean(); };
  IsolateState& state = IsolateState::current();
  if (state.triggers && flag("isAttached")) {
    if (!state.triggers->settings().isAttached || !flag("replacesSettings"))
      return Napi::String::New(call.Env(), state.triggers->socketProblem());
    state.triggers.reset();
  }
  if (state.triggers)
    throw Error("ALREADY_STARTED",
                "This thread is already armed, perhaps by heapline/register. Disarm it first.");
  const OnDemandSettings settings{{text("dir"), amount("maxFiles"), amount("maxBytes")},
                                  {text("kind"), static_cast<double>(amount("durationMs"))},
                                  static_cast<int>(amount("signal")),
                                  snapshotOptionsOf(given),
                                  flag("gzip"),
                                  stacksOf(given),
                                  flag("onOom"),
                                  amount("heapThresholdBytes"),
                                  amount("rssThresholdBytes"),
                                  flag("strings"),
                                  flag("redact"),
                                  text("ownFolder"),
                                  {text("socketFolder"), text("socketSuffix")},
                                  flag("isAttached"),
                                  heapLimitOf(given)};
  state.triggers.emplace(
      state.isolate,
      ArmedThread{state.mailbox, static_cast<uint32_t>(amount("threadId")), settings});
  const std::string problem = state.triggers->socketProblem();
  // What was armed from outside and cannot be reached from there is of no use.
  if (!problem.empty() && settings.isAttached) state.triggers.reset();
  return Napi::String::New(call.Env(), problem);
}

Napi::Value guardVmTimeouts(const Call&) {
  enforceVmTimeouts(IsolateState::current().mailbox);
  return {};
}

// (path) Keeps this binary open, for a process that has loaded it by a path that will not last.
Napi::Value keepOpen(const Call& call) {
  const std::string path = call[0].As<Napi::String>();
  [[maybe_unused]] static const int descriptor = [&] {
    uv_fs_t request;
    const int opened = uv_fs_open(nullptr, &request, path.c_str(), UV_FS_O_RDONLY, 0, nullptr);
    uv_fs_req_cleanup(&request);
    return opened;
  }();
  return {};
}

Napi::Value disarm(const Call&) {
  IsolateState::current().triggers.reset();
  return {};
}

// (...pids) The cluster's workers, to which a signal's capture is passed on.
Napi::Value setFollowers(const Call& call) {
  std::vector<int> pids;
  for (size_t at = 0; at < call.Length(); at++)
    pids.push_back(static_cast<int>(countArgument(call, at)));
  Dispatcher::instance().setFollowers(std::move(pids));
  return {};
}

// (settings)
Napi::Value follow(const Call& call) {
  const auto given = call[0].As<Napi::Object>();
  const auto text = [&](const char* name) -> std::string {
    return given.Get(name).As<Napi::String>();
  };
  IsolateState& state = IsolateState::current();
  if (state.followed && !state.followed->isPeakOnly())
    throw Error("ALREADY_STARTED", "Another `heapline run` follows this thread.");
  state.followed.reset();
  const auto flag = [&](const char* name) -> bool { return given.Get(name).ToBoolean(); };
  const bool isWorker = flag("threadId");
  state.followed = std::make_unique<FollowedThread>(
      state, FollowedThread::Settings{
                 text("stem"), text("scriptFolder"), text("ownFolder"), snapshotOptionsOf(given),
                 heapLimitOf(given), isWorker, flag("isAmongFirst"), isWorker || flag("isPooled"),
                 flag("samplesNative"), flag("isPeakOnly"), flag("hasPeakLimit")});
  return {};
}

Napi::Value finishFollowing(const Call&) {
  if (const auto& followed = IsolateState::current().followed) followed->finish();
  return {};
}

Napi::Value stopRecord(const Call&) {
  auto& followed = IsolateState::current().followed;
  if (followed && followed->isPeakOnly()) followed.reset();
  return {};
}

// (arguments, environment, descriptors) See restartProcess.
Napi::Value restart(const Call& call) {
  std::vector<int> descriptors;
  for (const std::string& number : textsOf(call[2])) descriptors.push_back(std::stoi(number));
  restartProcess(textsOf(call[0]), textsOf(call[1]), descriptors);
  return {};
}

// (count) For this process and all that it starts. Nothing but a mark: Linux does not enforce it.
Napi::Value limitFileLocks([[maybe_unused]] const Call& call) {
#ifdef __linux__
  rlimit limit{};
  getrlimit(RLIMIT_LOCKS, &limit);
  limit.rlim_cur = static_cast<rlim_t>(numberArgument(call, 0));
  setrlimit(RLIMIT_LOCKS, &limit);
#endif
  return {};
}

// (descriptor) Of a TCP socket. Linux would wait 40 ms before it acknowledges what has come in.
Napi::Value acknowledgeNow([[maybe_unused]] const Call& call) {
#ifdef __linux__
  const int isOn = 1;
  setsockopt(static_cast<int>(numberArgument(call, 0)), IPPROTO_TCP, TCP_QUICKACK, &isOn,
             sizeof isOn);
#endif
  return {};
}

Napi::Value canFork(const Call& call) { return Napi::Boolean::New(call.Env(), kCanFork); }

}  // namespace

void exportProduction(Napi::Object exports) {
  exportFunction<canFork>(exports, "canFork");
  exportFunction<startSnapshot>(exports, "startSnapshot");
  exportFunction<pollSnapshot>(exports, "pollSnapshot");
  exportFunction<arm>(exports, "arm");
  exportFunction<guardVmTimeouts>(exports, "guardVmTimeouts");
  exportFunction<keepOpen>(exports, "keepOpen");
  exportFunction<acknowledgeNow>(exports, "acknowledgeNow");
  exportFunction<restart>(exports, "restart");
  exportFunction<limitFileLocks>(exports, "limitFileLocks");
  exportFunction<follow>(exports, "follow");
  exportFunction<finishFollowing>(exports, "finishFollowing");
  exportFunction<stopRecord>(exports, "stopRecord");
  exportFunction<disarm>(exports, "disarm");
  exportFunction<setFollowers>(exports, "setFollowers");
}

}  // namespace heapline

#include "capture/triggers.h"

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "capture/control_socket.h"
#include "capture/memory.h"
#include "core/base/text.h"

namespace heapline {
namespace {

using Thread = std::shared_ptr<const ArmedThread>;

// Signals that arrive this soon after a capture belong to the burst that started it.
constexpr double kBurstMs = 1000;
constexpr uint64_t kRssCheckMs = 250;
// V8 asks the next callback only if the program goes on for long enough to hit the limit again.
constexpr size_t kHandOverBytes = size_t{1} << 20U;

// One per process, and never destroyed: its threads outlive main().
class Dispatcher {
 public:
  static Dispatcher& instance() {
    static auto* const dispatcher = new Dispatcher();
    return *dispatcher;
  }

  void add(const Thread& thread) {
    {
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(isStarted_, true)) start(thread->settings.socketFolder);
      threads_.push_back(thread);
    }
    reconfigure();
  }

  void remove(const Thread& thread) {
    {
      const std::scoped_lock lock(mutex_);
      std::erase(threads_, thread);
      overRss_.erase(thread.get());
    }
    reconfigure();
  }

  void setFollowers(std::vector<int> pids) {
    const std::scoped_lock lock(mutex_);
    followers_ = std::move(pids);
  }

  std::string socketProblem() {
    const std::scoped_lock lock(mutex_);
    return socketProblem_;
  }

 private:
  void start(const std::string& socketFolder) {
    uv_loop_init(&loop_);
    uv_timer_init(&loop_, &rssTimer_);
    uv_async_init(&loop_, &changed_, [](uv_async_t*) { instance().listen(); });
    std::thread([this] { uv_run(&loop_, UV_RUN_DEFAULT); }).detach();
    socketProblem_ = serveRequests(
        socketFolder, [this](const CaptureRequest& request) { return onRequest(request); });
  }

  // Waits, so that a signal sent right after arming finds its handler.
  void reconfigure() {
    std::unique_lock lock(mutex_);
    const uint64_t wanted = ++wantedVersion_;
    uv_async_send(&changed_);
    applied_.wait(lock, [&] { return appliedVersion_ >= wanted; });
  }

  // On our loop's thread, as are the next two.
  void listen() {
    const std::scoped_lock lock(mutex_);
    std::set<int> wanted;
    bool watchesRss = false;
    for (const Thread& thread : threads_) {
      if (thread->settings.signal != 0) wanted.insert(thread->settings.signal);
      watchesRss |= thread->settings.rssThresholdBytes > 0;
    }
    for (const int signal : wanted) {
      const auto [entry, isNew] = signals_.try_emplace(signal);
      if (isNew) uv_signal_init(&loop_, &entry->second);
      uv_signal_start(
          &entry->second, [](uv_signal_t*, int number) { instance().onSignal(number); }, signal);
    }
    for (auto& [signal, handle] : signals_) {
      if (!wanted.contains(signal)) uv_signal_stop(&handle);
    }
    uv_timer_stop(&rssTimer_);
    if (watchesRss)
      uv_timer_start(
          &rssTimer_, [](uv_timer_t*) { instance().checkRss(); }, kRssCheckMs, kRssCheckMs);
    appliedVersion_ = wantedVersion_;
    applied_.notify_all();
  }

  void onSignal(int signal) {
    const std::scoped_lock lock(mutex_);
    std::vector<Thread> threads = threads_;
    std::erase_if(threads, [&](const Thread& thread) { return thread->settings.signal != signal; });
    if (threads.empty() || running_ > 0 || nowMs() < endedMs_ + kBurstMs) return;
    const OnDemandSettings& settings = threads[0]->settings;
    for (const int pid : followers_) forwardRequest(settings.socketFolder, pid, settings.onSignal);
    running_++;
    std::thread([this, threads] {
      captureAll(threads, threads[0]->settings.onSignal, "signal");
    }).detach();
  }

  void checkRss() {
    const uint64_t rssBytes = readRssBytes();
    const std::scoped_lock lock(mutex_);
    std::vector<Thread> threads;
    for (const Thread& thread : threads_) {
      const uint64_t threshold = thread->settings.rssThresholdBytes;
      if (threshold > 0 && rssBytes >= threshold && overRss_.insert(thread.get()).second)
        threads.push_back(thread);
    }
    if (threads.empty()) return;
    running_++;
    std::thread([this, threads] { captureAll(threads, {"snapshot"}, "threshold"); }).detach();
  }

  std::string onRequest(const CaptureRequest& request) {
    std::unique_lock lock(mutex_);
    const std::vector<Thread> threads = threads_;
    std::string json = "{\"followers\":[";
    for (const int pid : followers_) json += (json.back() == '[' ? "" : ",") + std::to_string(pid);
    json += "],\"results\":[";
    running_++;
    lock.unlock();
    for (const CaptureResult& result : captureAll(threads, request, "request")) {
      json.append(json.back() == '[' ? "" : ",")
          .append("{\"threadId\":" + std::to_string(result.threadId));
      json.append(",\"file\":" + quote(result.file) + ",\"code\":" + quote(result.errorCode) +
                  ",\"message\":" + quote(result.message) + "}");
    }
    return json + "]}";
  }

  // The caller has counted it as running. Snapshots go one after the other, since each needs much
  // memory. Recordings go side by side, to cover the same time.
  std::vector<CaptureResult> captureAll(const std::vector<Thread>& threads,
                                        const CaptureRequest& request, const std::string& trigger) {
    std::vector<CaptureResult> results;
    {
      const std::scoped_lock turn(capturing_);
      std::vector<std::future<CaptureResult>> captures;
      captures.reserve(threads.size());
      results.reserve(threads.size());
      for (const Thread& thread : threads) {
        captures.push_back(
            std::async(request.kind == "snapshot" ? std::launch::deferred : std::launch::async,
                       [&] { return captureOnDemand(*thread, request, trigger); }));
      }
      for (auto& capture : captures) results.push_back(capture.get());
    }
    const std::scoped_lock lock(mutex_);
    running_--;
    endedMs_ = nowMs();
    return results;
  }

  std::mutex capturing_;
  std::mutex mutex_;  // For all that follows.
  std::condition_variable applied_;
  bool isStarted_ = false;
  uint64_t wantedVersion_ = 0;
  uint64_t appliedVersion_ = 0;
  std::vector<Thread> threads_;
  std::vector<int> followers_;
  std::set<const ArmedThread*> overRss_;
  std::string socketProblem_;
  int running_ = 0;
  double endedMs_ = -kBurstMs;
  uv_loop_t loop_{};
  uv_async_t changed_{};
  uv_timer_t rssTimer_{};
  std::map<int, uv_signal_t> signals_;
};

}  // namespace

Triggers::Triggers(v8::Isolate* isolate, ArmedThread thread)
    : isolate_(isolate),
      thread_(std::make_shared<const ArmedThread>(std::move(thread))),
      awaitsHeapLimit_(thread_->settings.onOom),
      awaitsThreshold_(thread_->settings.heapThresholdBytes > 0) {
  if (awaitsHeapLimit_) isolate_->AddNearHeapLimitCallback(onHeapLimit, this);
  if (awaitsThreshold_)
    isolate_->AddGCEpilogueCallback(onMajorCollection, this, v8::kGCTypeMarkSweepCompact);
  Dispatcher::instance().add(thread_);
}

Triggers::~Triggers() {
  Dispatcher::instance().remove(thread_);
  if (awaitsHeapLimit_) isolate_->RemoveNearHeapLimitCallback(onHeapLimit, 0);
  if (thread_->settings.heapThresholdBytes > 0)
    isolate_->RemoveGCEpilogueCallback(onMajorCollection, this);
}

std::string Triggers::socketProblem() { return Dispatcher::instance().socketProblem(); }

void Triggers::setFollowers(std::vector<int> pids) {
  Dispatcher::instance().setFollowers(std::move(pids));
}

size_t Triggers::onHeapLimit(void* self, size_t limit, size_t /*initialLimit*/) {
  auto& triggers = *static_cast<Triggers*>(self);
  // An inline snapshot's own collections come back here.
  if (!std::exchange(triggers.awaitsHeapLimit_, false)) return limit + limit / 2;
  captureOnDemand(*triggers.thread_, {"snapshot"}, "oom");
  // V8 runs only the newest callback. Node has one that ends a Worker without ending the process.
  triggers.isolate_->RemoveNearHeapLimitCallback(onHeapLimit, 0);
  return limit + kHandOverBytes;
}

void Triggers::onMajorCollection(v8::Isolate* isolate, v8::GCType, v8::GCCallbackFlags,
                                 void* self) {
  auto& triggers = *static_cast<Triggers*>(self);
  // A snapshot's collections may be those of a forked child, which must start no thread.
  if (!triggers.awaitsThreshold_ || OwnCollections::active() ||
      readMemory(isolate).heapBytes < triggers.thread_->settings.heapThresholdBytes)
    return;
  triggers.awaitsThreshold_ = false;
  std::thread([thread = triggers.thread_] {
    captureOnDemand(*thread, {"snapshot"}, "threshold");
  }).detach();
}

}  // namespace heapline

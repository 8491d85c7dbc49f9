#include "capture/triggers/dispatcher.h"

#include <nlohmann/json.hpp>

#include "capture/fork/capture_queue.h"
#include "capture/looks/reading_rows.h"
#include "capture/recorders/memory.h"

namespace heapline {
namespace {

// Signals that arrive this soon after a capture belong to the burst that started it.
constexpr double kBurstMs = 1000;
constexpr uint64_t kRssCheckMs = 250;

std::string replyText(const std::vector<int>& followers,
                      const std::vector<CaptureResult>& results) {
  using nlohmann::json;
  json rows = json::array();
  for (const CaptureResult& result : results) {
    rows.push_back({{"threadId", result.threadId},
                    {"file", result.file},
                    {"engine", result.engine},
                    {"engineReason", result.engineReason},
                    {"deleted", result.deleted},
                    {"code", result.errorCode},
                    {"message", result.message}});
  }
  return json{{"followers", followers}, {"results", rows}}.dump(-1, ' ', false,
                                                                json::error_handler_t::replace);
}

std::string statusText(const std::vector<SharedThread>& threads) {
  using nlohmann::json;
  json rows = json::array();
  for (const SharedThread& thread : threads) {
    const OnDemandSettings& settings = thread->settings;
    rows.push_back({{"threadId", thread->threadId},
                    {"isAttached", settings.isAttached},
                    {"settings",
                     {{"dir", settings.folder.path},
                      {"gzip", settings.gzip},
                      {"strings", settings.strings},
                      {"redact", settings.refusesStrings},
                      {"onOom", settings.onOom}}}});
  }
  return lineOf({{"threads", rows}});
}

}  // namespace

Dispatcher& Dispatcher::instance() {
  CaptureQueue::instance();
  static auto* const dispatcher = new Dispatcher();
  return *dispatcher;
}

Dispatcher::Dispatcher() {
  listener_.post([this] { uv_timer_init(listener_.loop(), &rssTimer_); });
}

std::string Dispatcher::add(const SharedThread& thread) {
  std::string problem;
  listener_.call([&] {
    if (!socketProblem_)
      socketProblem_ = serveRequests(listener_.loop(), thread->settings.socketPlace,
                                     std::bind_front(&Dispatcher::onRequest, this));
    problem = *socketProblem_;
    threads_.push_back(thread);
    if (observation_) observation_->add(thread);
    listen();
  });
  return problem;
}

void Dispatcher::remove(const SharedThread& thread) {
  listener_.call([&] {
    std::erase(threads_, thread);
    overRss_.erase(thread.get());
    listen();
  });
}

void Dispatcher::setFollowers(std::vector<int> pids) {
  listener_.call([&] { followers_ = std::move(pids); });
}

void Dispatcher::listen() {
  std::set<int> wanted;
  bool watchesRss = false;
  for (const SharedThread& thread : threads_) {
    if (thread->settings.signal != 0) wanted.insert(thread->settings.signal);
    watchesRss |= thread->settings.rssThresholdBytes > 0;
  }
  for (const int signal : wanted) {
    const auto [entry, isNew] = signals_.try_emplace(signal);
    if (isNew) uv_signal_init(listener_.loop(), &entry->second);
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
}

void Dispatcher::onSignal(int signal) {
  std::vector<SharedThread> threads = threads_;
  std::erase_if(threads,
                [&](const SharedThread& thread) { return thread->settings.signal != signal; });
  if (threads.empty() || running_ > 0 || nowMs() < quietUntilMs_) return;
  const OnDemandSettings& settings = threads[0]->settings;
  for (const int pid : followers_) forwardRequest(settings.socketPlace, pid, settings.onSignal);
  capture(threads, settings.onSignal, "signal");
}

void Dispatcher::checkRss() {
  const uint64_t rssBytes = readRssBytes();
  std::vector<SharedThread> threads;
  for (const SharedThread& thread : threads_) {
    const uint64_t threshold = thread->settings.rssThresholdBytes;
    if (threshold > 0 && rssBytes >= threshold && overRss_.insert(thread.get()).second)
      threads.push_back(thread);
  }
  if (!threads.empty()) capture(threads, {"snapshot"}, "threshold");
}

void Dispatcher::onRequest(const ControlRequest& request, const Reply& reply) {
  const auto& [verb, number, strings, into] = request;
  const auto replyLater = [this, reply](std::string text) {
    listener_.post([reply, text = std::move(text)]() mutable { reply(std::move(text), nullptr); });
  };
  if (verb == "snapshot" || verb == "profile" || verb == "timeline") {
    capture(threads_, {verb, number, strings, into}, "request",
            [this, reply](const auto& results) { reply(replyText(followers_, results), nullptr); });
  } else if (verb == "thread") {  // A snapshot of that thread alone.
    std::vector<SharedThread> threads = threads_;
    std::erase_if(threads,
                  [&](const SharedThread& one) { return one->threadId != request.number; });
    capture(threads, {"snapshot", 0, strings, into}, "request",
            [reply](const auto& results) { reply(replyText({}, results), nullptr); });
  } else if (verb == "status") {
    reply(statusText(threads_), nullptr);
  } else if (verb == "observe") {
    observe(strings, reply);
  } else if (verb == "memory" && observation_) {
    observation_->readMemory(replyLater);
  } else if (verb == "native" && observation_) {
    observation_->readNativeProfile(replyLater);
  } else if (verb == "peak" && observation_) {
    observation_->readPeak(static_cast<uint32_t>(number), replyLater);
  } else if (verb == "census" && observation_) {
    observation_->takeCensus(static_cast<uint32_t>(number), replyLater);
  } else {
    reply("", nullptr);
  }
}

void Dispatcher::observe(bool strings, const Reply& reply) {
  if (observation_)
    return reply(
        failureText("ALREADY_STARTED",
                    "Another `heapline diagnose` is observing it. Wait until that has ended."),
        nullptr);
  observation_.emplace(strings);
  for (const SharedThread& thread : threads_) observation_->add(thread);
  reply(statusText(threads_), [this] { observation_.reset(); });
}

void Dispatcher::capture(std::vector<SharedThread> threads, const CaptureRequest& request,
                         const char* trigger, const WhenCaptured& done) {
  running_++;
  queueCaptures(std::move(threads), request, trigger, [this, done](const auto& results) {
    listener_.post([this, done, results] {
      running_--;
      quietUntilMs_ = nowMs() + kBurstMs;
      if (done) done(results);
    });
  });
}

}  // namespace heapline

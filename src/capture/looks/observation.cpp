#include "capture/looks/observation.h"

#include <nlohmann/json.hpp>

#include "capture/fork/capture_queue.h"
#include "capture/isolate/isolate_state.h"
#include "capture/looks/live_census.h"
#include "capture/looks/reading_rows.h"

namespace heapline {
namespace {

using nlohmann::json;

constexpr double kReadingWaitMs = 250;

// Nothing if the thread has ended. Only its id if it is blocked in native code.
std::optional<json> readThread(const ArmedThread& thread) {
  std::optional<ThreadReading> reading;
  try {
    thread.mailbox->call(
        [&] {
          if (auto& observed = IsolateState::current().observed) reading = observed->read();
        },
        kReadingWaitMs);
  } catch (const Error&) {
    return std::nullopt;
  }
  json row = {{"threadId", thread.threadId}};
  if (reading) row["memory"] = threadMemoryRow(*reading, thread.settings.heapLimitBytes);
  return row;
}

std::string memoryText(const std::vector<SharedThread>& threads) {
  json rows = json::array();
  for (const SharedThread& thread : threads) {
    if (const auto row = readThread(*thread)) rows.push_back(*row);
  }
  json row = processMemoryRow({});
  row["threads"] = rows;
  return lineOf(row);
}

// A thread that is blocked or has ended leaves its latest samples without their JavaScript.
std::string nativeProfileText(const std::vector<SharedThread>& threads) {
  std::function<NativeProfile()> read;
  for (const SharedThread& thread : threads) {
    const auto begin = [&] {
      auto& observed = IsolateState::current().observed;
      if (!observed) return;
      if (auto begun = observed->beginNativeReading(); begun && !read) read = std::move(begun);
      observed->askForCollection();
    };
    try {
      thread->mailbox->call(begin, kReadingWaitMs);
    } catch (const ThreadEnded&) {
      continue;
    }
  }
  return lineOf({{"atMs", nowMs()}, {"profile", read ? nativeProfileRow(read()) : json()}});
}

std::string censusText(const LiveCensus& census, uint64_t allocatedBytes,
                       const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
    return lineOf({{"atMs", census.atMs},
                   {"allocatedBytes", allocatedBytes},
                   {"samplingInterval", census.samplingInterval},
                   {"pauseMs", census.pauseMs}})
        .append(census.timeline->text());
  } catch (const Error& error) {
    return failureText(error.code(), error.what());
  } catch (const std::exception& error) {
    return failureText("CAPTURE_FAILED", error.what());
  }
}

std::string peakText(const ArmedThread& thread) {
  PeakWatch::Outcome outcome{json::array(), {}, {}, false};
  const auto finish = [&] {
    auto& peak = IsolateState::current().observedPeak;
    if (!peak) return;
    peak->finish();
    outcome = peak->outcome();
  };
  try {
    thread.mailbox->call(finish, kReadingWaitMs);
  } catch (const Error& error) {
    return failureText(error.code(), error.what());
  }
  const auto& [looks, first, best, isPending] = outcome;
  return lineOf({{"looks", looks},
                 {"isPending", isPending},
                 {"samplingInterval", best.samplingInterval}})
      .append(best.timeline && !isPending ? best.timeline->text() : "");
}

}  // namespace

std::string failureText(const std::string& code, const std::string& message) {
  return lineOf({{"code", code}, {"message", message}});
}

void Observation::add(const SharedThread& thread) {
  if (std::ranges::find(threads_, thread->threadId, &ArmedThread::threadId) != threads_.end())
    return;
  threads_.push_back(thread);
  thread->mailbox->post([ownFolder = thread->settings.ownFolder, order = orderOf(*thread)] {
    IsolateState& state = IsolateState::current();
    state.observed.emplace(state, ownFolder);
    const auto take = [order](size_t, const AdaptCensus& adapt) {
      return takeLiveCensus(order, adapt);
    };
    try {
      state.observedPeak.emplace(state.isolate, state.mailbox,
                                 PeakWatch::Settings{.takeCensus = take});
    } catch (const Error&) {
      return;  // No thread can be started. The verdict does not need it.
    }
  });
}

LiveCensusOrder Observation::orderOf(const ArmedThread& thread) const {
  LiveCensusOrder order{thread.mailbox, thread.settings.snapshot, [] {
                          auto& observed = IsolateState::current().observed;
                          return observed ? observed->sampler() : nullptr;
                        }};
  order.options.strings = strings_;
  // A server must not stand still for one census after another.
  order.options.forks = true;
  order.options.mayStop = false;
  return order;
}

Observation::~Observation() {
  for (const SharedThread& thread : threads_)
    thread->mailbox->post([] {
      IsolateState::current().observedPeak.reset();
      IsolateState::current().observed.reset();
    });
}

void Observation::readMemory(const Answer& answer) const {
  CaptureQueue::instance().post([threads = threads_, answer] { answer(memoryText(threads)); });
}

void Observation::readNativeProfile(const Answer& answer) const {
  CaptureQueue::instance().post([threads = threads_, answer] {
    try {
      answer(nativeProfileText(threads));
    } catch (const std::exception& error) {
      answer(failureText("CAPTURE_FAILED", error.what()));
    }
  });
}

void Observation::readPeak(uint32_t threadId, const Answer& answer) const {
  const auto found = std::ranges::find(threads_, threadId, &ArmedThread::threadId);
  if (found == threads_.end()) return answer(failureText("NOT_ARMED", "There is no such thread."));
  CaptureQueue::instance().post([thread = *found, answer] { answer(peakText(*thread)); });
}

void Observation::takeCensus(uint32_t threadId, const Answer& answer) const {
  const auto found = std::ranges::find(threads_, threadId, &ArmedThread::threadId);
  if (found == threads_.end()) return answer(failureText("NOT_ARMED", "There is no such thread."));
  const auto allocatedBytes = std::make_shared<uint64_t>();
  LiveCensusOrder order = orderOf(**found);
  order.atFork = [allocatedBytes] {
    if (auto& observed = IsolateState::current().observed)
      *allocatedBytes = observed->read().allocatedBytes;
  };
  queueLiveCensus(std::move(order), [answer, allocatedBytes](const LiveCensus& census,
                                                             const std::exception_ptr& failure) {
    answer(censusText(census, *allocatedBytes, failure));
  });
}

}  // namespace heapline

// What measurePeak() needs.
#include "binding/calls.h"
#include "binding/row_json.h"
#include "capture/isolate/isolate_state.h"

namespace heapline {
namespace {

constexpr double kExactGapMs = 0.25;

// (options, or nothing if there can be no census; the sampler's ticket, if there is one)
Napi::Value startPeak(const Call& call) {
  IsolateState& state = IsolateState::current();
  PeakWatch::Settings settings{
      .takeCensus = nullptr, .gapMs = kExactGapMs, .stepsToDouble = 2, .isExact = true};
  if (call[0].IsObject()) {
    const auto findSampler = [ticket = call[1].IsNumber() ? countArgument(call, 1) : 0] {
      return ticket == 0 ? nullptr
                         : &IsolateState::current().sampler.get(static_cast<uint32_t>(ticket));
    };
    const LiveCensusOrder order{state.mailbox, snapshotOptionsOf(call[0].As<Napi::Object>()),
                                findSampler};
    settings.takeCensus = [order](size_t, const AdaptCensus& adapt) {
      return takeLiveCensus(order, adapt);
    };
  }
  state.measuredPeak.emplace(state.isolate, state.mailbox, std::move(settings));
  return {};
}

Napi::Value readPeak(const Call&) {
  if (auto& peak = IsolateState::current().measuredPeak) peak->readNow();
  return {};
}

// It takes no further look. Undefined until those under way have ended.
Napi::Value finishPeak(const Call& call) {
  auto& peak = IsolateState::current().measuredPeak;
  peak.value().finish();
  const PeakWatch::Outcome outcome = peak.value().outcome();
  if (outcome.isPending) return {};
  peak.reset();
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("looks", outcome.looks.dump());
  for (const auto& [name, census] : {std::pair("first", outcome.first), {"best", outcome.best}}) {
    if (!census.timeline) continue;
    auto pipe = std::make_shared<MemoryPipe>();
    pipe->write(census.timeline->text());
    result.Set(name, makeHandle(call.Env(), std::move(pipe)));
  }
  result.Set("samplingInterval", outcome.best.samplingInterval);
  return result;
}

}  // namespace

void exportPeaks(Napi::Object exports) {
  exportFunction<startPeak>(exports, "startPeak");
  exportFunction<readPeak>(exports, "readPeak");
  exportFunction<finishPeak>(exports, "finishPeak");
}

}  // namespace heapline

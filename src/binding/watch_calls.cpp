// What watch() needs: its sampler and its censuses.
#include <future>
#include <unordered_map>

#include "binding/calls.h"
#include "binding/row_json.h"
#include "capture/isolate/isolate_state.h"
#include "capture/looks/live_census.h"

namespace heapline {
namespace {

// (interval, stackDepth, inlining, ownFolder)
Napi::Value startWatch(const Call& call) {
  IsolateState& state = IsolateState::current();
  if (state.watch) {
    throw Error("ALREADY_STARTED",
                "This thread is already being watched, perhaps by HEAPLINE_WATCH. Stop that "
                "watcher, or subscribe to the diagnostics channel 'heapline:leak'.");
  }
  auto watch = std::make_unique<Watch>(
      state.isolate,
      Sampler::Options{countArgument(call, 0), static_cast<int>(countArgument(call, 1)), false,
                       false, flagArgument(call, 2), textArgument(call, 3)});
  if (state.followed) state.followed->giveWay();
  if (state.sampler.isFree()) watch->resume();
  state.watch = std::move(watch);
  return {};
}

// Adds `stacks`, which has each distinct stack once, and `survivors`, which has a row for each
// sample: its ordinal, the bytes that it stands for, its own size, and its position in `stacks`.
void addSurvivors(const AllocationProfile& profile, Json& result) {
  std::unordered_map<uint32_t, int32_t> positionOfCall;
  for (size_t at = 0; at < profile.calls.size() && !profile.samples.empty(); at++)
    positionOfCall[profile.calls[at].id] = static_cast<int32_t>(at);
  std::unordered_map<uint32_t, size_t> stackOfCall;
  Json stacks = Json::array();
  result["survivors"] = mapRows(profile.samples, [&](const AllocationProfile::Sample& sample) {
    const auto [found, isNew] = stackOfCall.try_emplace(sample.callId, stacks.size());
    if (isNew) {
      Json& stack = stacks.emplace_back(Json::array());
      for (int32_t at = positionOfCall[sample.callId]; at > 0;) {
        const AllocationProfile::Call& call = profile.calls[static_cast<size_t>(at)];
        stack.push_back(frameRow(call.frame));
        stack.back()["file"] = publicPartOfScriptName(call.frame.file);
        at = call.parent;
      }
    }
    return Json{sample.ordinal, sample.bytes, sample.objectBytes, found->second};
  });
  result["stacks"] = std::move(stacks);
}

Napi::Value readWatch(const Call& call) {
  IsolateState& state = IsolateState::current();
  const Watch::Reading reading = state.watch->read(state.sampler.isFree());
  Json result = {{"isSampling", reading.isSampling},
                 {"hasRestarted", reading.hasRestarted},
                 {"dead", reading.dead},
                 {"allocatedBytes", reading.allocated.heapBytes},
                 {"externalAllocatedBytes", reading.allocated.externalBytes},
                 {"provenUntilMs", reading.provenUntilMs}};
  addSurvivors(reading.survivors, result);
  return Napi::String::New(call.Env(), dump(result));
}

using PendingCensus = std::future<LiveCensus>;

// (options) → a handle for pollCensus
Napi::Value startCensus(const Call& call) {
  const auto findSampler = [] {
    const auto& watch = IsolateState::current().watch;
    return watch ? watch->sampler() : nullptr;
  };
  const auto outcome = std::make_shared<std::promise<LiveCensus>>();
  auto pending = std::make_shared<PendingCensus>(outcome->get_future());
  queueLiveCensus(
      {IsolateState::current().mailbox, snapshotOptionsOf(call[0].As<Napi::Object>()), findSampler},
      [outcome](const LiveCensus& census, const std::exception_ptr& failure) {
        failure ? outcome->set_exception(failure) : outcome->set_value(census);
      });
  return makeHandle(call.Env(), std::move(pending));
}

// Undefined until it has ended.
Napi::Value pollCensus(const Call& call) {
  PendingCensus& pending = *handleValue<PendingCensus>(call[0]);
  if (pending.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return {};
  const LiveCensus census = pending.get();
  auto pipe = std::make_shared<MemoryPipe>();
  pipe->write(census.timeline->text());
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("source", makeHandle(call.Env(), std::move(pipe)));
  result.Set("samplingInterval", census.samplingInterval);
  result.Set("atMs", census.atMs);
  return result;
}

Napi::Value stopWatch(const Call&) {
  IsolateState::current().watch.reset();
  return {};
}

}  // namespace

void exportWatch(Napi::Object exports) {
  exportFunction<startWatch>(exports, "startWatch");
  exportFunction<readWatch>(exports, "readWatch");
  exportFunction<startCensus>(exports, "startCensus");
  exportFunction<pollCensus>(exports, "pollCensus");
  exportFunction<stopWatch>(exports, "stopWatch");
}

}  // namespace heapline

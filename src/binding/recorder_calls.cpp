// The sampler, the tracker and snapshots. Most calls take a recorder's ticket first.
#include "binding/calls.h"
#include "binding/rows.h"
#include "capture/isolate/isolate_state.h"
#include "capture/snapshots/snapshot.h"
#include "core/format/profile_file.h"

namespace heapline {
namespace {

Sampler& samplerArgument(const Call& call) {
  return IsolateState::current().sampler.get(countArgument(call, 0));
}
Tracker& trackerArgument(const Call& call) {
  return IsolateState::current().tracker.get(countArgument(call, 0));
}

Napi::Value checkWritable(const Call& call) {
  openDestination(destinationArgument(call, 0));
  return {};
}

// (options)
Napi::Value startSampler(const Call& call) {
  const auto given = call[0].As<Napi::Object>();
  const Sampler::Options options{.interval = given.Get("interval").As<Napi::Number>().Uint32Value(),
                                 .stackDepth = given.Get("stackDepth").As<Napi::Number>(),
                                 .includeMinor = given.Get("includeMinor").ToBoolean(),
                                 .includeMajor = given.Get("includeMajor").ToBoolean(),
                                 .inlining = given.Get("inlining").ToBoolean(),
                                 .ownFolder = given.Get("ownFolder").As<Napi::String>(),
                                 .collectsToRead = !given.Get("isTimeline").ToBoolean(),
                                 .includesNative = given.Get("includesNative").ToBoolean()};
  return Napi::Number::New(call.Env(), IsolateState::current().startSampler(options));
}

// (ticket, output?)
Napi::Value readSampler(const Call& call) {
  const auto sink = call[1].IsObject() ? openDestination(destinationArgument(call, 1)) : nullptr;
  const AllocationProfile profile = samplerArgument(call).read();
  if (sink) {
    writeProfile(profile, *sink);
    sink->finish();
  }
  return Napi::String::New(call.Env(), profileJson(profile));
}

// (ticket, label?)
Napi::Value markSampler(const Call& call) {
  samplerArgument(call).endInterval(call[1].IsString() ? std::optional(textArgument(call, 1))
                                                       : std::nullopt);
  return {};
}

Napi::Value stopSampler(const Call& call) {
  IsolateState::current().sampler.stop(countArgument(call, 0));
  return {};
}

// ({ stacks, inlining, intervalMs, interval?, ownFolder? })
Napi::Value startTracker(const Call& call) {
  IsolateState& state = IsolateState::current();
  const auto given = call[0].As<Napi::Object>();
  const Tracker::Options options{.stacks = stacksOf(given),
                                 .inlining = given.Get("inlining").ToBoolean(),
                                 .intervalMs = given.Get("intervalMs").As<Napi::Number>(),
                                 .samplingInterval = given.Get("interval").ToNumber().Uint32Value(),
                                 .ownFolder = given.Get("ownFolder").ToString()};
  return Napi::Number::New(call.Env(), state.tracker.start(state, options));
}

Napi::Value markTracker(const Call& call) {
  trackerArgument(call).endInterval(textArgument(call, 1));
  return {};
}

Napi::Value readTracker(const Call& call) {
  return Napi::String::New(call.Env(), timelineJson(trackerArgument(call).timeline()));
}

// (ticket?) A timeline, or else a snapshot, as a handle for `open`.
Napi::Value captureInMemory(const Call& call) {
  IsolateState& state = IsolateState::current();
  auto pipe = std::make_shared<MemoryPipe>();
  streamSnapshot(state.isolate, state.ids,
                 call[0].IsNumber() ? trackerArgument(call).endForWriting() : CaptureNotes(),
                 *pipe);
  return makeHandle(call.Env(), std::move(pipe));
}

Napi::Value stopTracker(const Call& call) {
  IsolateState::current().tracker.stop(countArgument(call, 0));
  return {};
}

Napi::Value releaseIds(const Call&) {
  IsolateState::current().ids.release();
  return {};
}

}  // namespace

void exportRecorders(Napi::Object exports) {
  exportFunction<checkWritable>(exports, "checkWritable");
  exportFunction<startSampler>(exports, "startSampler");
  exportFunction<readSampler>(exports, "readSampler");
  exportFunction<markSampler>(exports, "markSampler");
  exportFunction<stopSampler>(exports, "stopSampler");
  exportFunction<startTracker>(exports, "startTracker");
  exportFunction<markTracker>(exports, "markTracker");
  exportFunction<readTracker>(exports, "readTracker");
  exportFunction<captureInMemory>(exports, "captureInMemory");
  exportFunction<stopTracker>(exports, "stopTracker");
  exportFunction<releaseIds>(exports, "releaseIds");
}

}  // namespace heapline

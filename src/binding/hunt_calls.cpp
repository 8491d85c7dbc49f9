// What a hunt needs beyond the recorders.
#include <v8-profiler.h>

#include <bit>

#include "binding/calls.h"
#include "capture/isolate/isolate_state.h"
#include "capture/looks/reading_rows.h"
#include "capture/snapshots/walker_engine.h"

namespace heapline {
namespace {

// Returns false if a hunt is under way in this thread.
Napi::Value tryBeginHunt(const Call& call) {
  IsolateState& state = IsolateState::current();
  const bool isFree = !state.hunt;
  if (isFree) state.hunt.emplace(state.ids);
  return Napi::Boolean::New(call.Env(), isFree);
}

Napi::Value endHunt(const Call&) {
  IsolateState::current().hunt.reset();
  return {};
}

// Null unless the hunt's captures are censuses, which have ids of their own.
const Censuses* censuses() {
  const auto& hunt = IsolateState::current().hunt;
  return hunt && !hunt->censuses.isEmpty() ? &hunt->censuses : nullptr;
}

// (value) The id that the latest capture gave it, or 0.
Napi::Value objectId(const Call& call) {
  return Napi::Number::New(
      call.Env(), censuses() != nullptr
                      ? censuses()->idOf(asV8(call[0]))
                      : v8::Isolate::GetCurrent()->GetHeapProfiler()->GetObjectId(asV8(call[0])));
}

// (id) The object or string that the latest capture gave that id, or undefined. It may walk the
// heap.
Napi::Value valueWithId(const Call& call) {
  const ObjectId id = countArgument(call, 0);
  const v8::Local<v8::Value> value =
      censuses() != nullptr ? censuses()->objectWithId(id)
                            : v8::Isolate::GetCurrent()->GetHeapProfiler()->FindObjectById(id);
  if (value.IsEmpty() || !(value->IsString() || value->IsObject())) return {};
  return {call.Env(), std::bit_cast<napi_value>(value)};
}

// (options)
Napi::Value canWalk(const Call& call) {
  const SnapshotOrder order{{}, snapshotOptionsOf(call[0].As<Napi::Object>())};
  return Napi::Boolean::New(call.Env(), whyNoWalker(order).empty());
}

// (output, options, start, sampler's ticket?)
Napi::Value takeCensus(const Call& call) {
  IsolateState& state = IsolateState::current();
  const AllocationProfile profile =
      call[3].IsNumber() ? state.sampler.get(countArgument(call, 3)).read() : AllocationProfile();
  if (state.hunt)
    state.hunt->censuses.take(
        {destinationArgument(call, 0), snapshotOptionsOf(call[1].As<Napi::Object>())},
        asV8(call[2]), profile);
  return {};
}

// V8 gives scripts consecutive ids. So this compiles an empty script, whose id tells how many the
// thread has compiled, and subtracts those that it has compiled itself.
Napi::Value countScripts(const Call& call) {
  static thread_local uint64_t asked = 0;
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  // A text that V8 has seen before would get the old script from its cache.
  const std::string text = "// heapline " + std::to_string(++asked);
  v8::Local<v8::String> code;
  if (!v8::String::NewFromUtf8(isolate, text.c_str()).ToLocal(&code)) return {};
  v8::ScriptCompiler::Source source(code);
  v8::Local<v8::UnboundScript> script;
  if (!v8::ScriptCompiler::CompileUnboundScript(isolate, &source).ToLocal(&script)) return {};
  return Napi::Number::New(call.Env(), script->GetId() - static_cast<double>(asked));
}

// (ticket)
Napi::Value addTrackerStacks(const Call& call) {
  IsolateState::current().tracker.get(countArgument(call, 0)).addStacks();
  return {};
}

Napi::Value canSampleNative(const Call& call) {
  return Napi::Boolean::New(call.Env(), NativeSampler::isSupported());
}

// (interval, shareOfTime, ownFolder) Returns whether it has started.
Napi::Value startNativeSampler(const Call& call) {
  auto& hunt = IsolateState::current().hunt;
  try {
    if (hunt)
      hunt->nativeSampler.emplace(
          NativeSamplingTerms{countArgument(call, 0), numberArgument(call, 1)},
          textArgument(call, 2));
  } catch (const Error&) {
    // The hunt can reach its verdict without samples.
    return Napi::Boolean::New(call.Env(), false);
  }
  return Napi::Boolean::New(call.Env(), hunt.has_value());
}

Napi::Value readNativeSampler(const Call& call) {
  const auto& hunt = IsolateState::current().hunt;
  if (!hunt || !hunt->nativeSampler) return {};
  return Napi::String::New(call.Env(),
                           lineOf(nativeProfileRow(hunt->nativeSampler->beginReading()())));
}

Napi::Value stopNativeSampler(const Call&) {
  if (auto& hunt = IsolateState::current().hunt) hunt->nativeSampler.reset();
  return {};
}

Napi::Value openResources(const Call& call) {
  nlohmann::json row = openResourcesRow(countOpenResources());
  row["shareOfMappings"] = usedShareOfMappings();
  return Napi::String::New(call.Env(), lineOf(row));
}

}  // namespace

void exportHunts(Napi::Object exports) {
  exportFunction<tryBeginHunt>(exports, "tryBeginHunt");
  exportFunction<endHunt>(exports, "endHunt");
  exportFunction<objectId>(exports, "objectId");
  exportFunction<valueWithId>(exports, "valueWithId");
  exportFunction<canWalk>(exports, "canWalk");
  exportFunction<takeCensus>(exports, "takeCensus");
  exportFunction<countScripts>(exports, "countScripts");
  exportFunction<addTrackerStacks>(exports, "addTrackerStacks");
  exportFunction<canSampleNative>(exports, "canSampleNative");
  exportFunction<startNativeSampler>(exports, "startNativeSampler");
  exportFunction<readNativeSampler>(exports, "readNativeSampler");
  exportFunction<stopNativeSampler>(exports, "stopNativeSampler");
  exportFunction<openResources>(exports, "openResources");
}

}  // namespace heapline

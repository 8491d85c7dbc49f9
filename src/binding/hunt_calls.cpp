// What a hunt needs beyond the recorders.
#include <v8-profiler.h>

#include <bit>

#include "binding/calls.h"
#include "capture/isolate_state.h"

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

// (value) The id that the latest capture gave it, or 0.
Napi::Value objectId(const Call& call) {
  // Node's own conversion: a napi_value is a v8::Local.
  const auto value = std::bit_cast<v8::Local<v8::Value>>(static_cast<napi_value>(call[0]));
  return Napi::Number::New(call.Env(),
                           v8::Isolate::GetCurrent()->GetHeapProfiler()->GetObjectId(value));
}

// (ticket)
Napi::Value addTrackerStacks(const Call& call) {
  IsolateState::current().tracker.get(countArgument(call, 0)).addStacks();
  return {};
}

}  // namespace

void exportHunts(Napi::Object exports) {
  exportFunction<tryBeginHunt>(exports, "tryBeginHunt");
  exportFunction<endHunt>(exports, "endHunt");
  exportFunction<objectId>(exports, "objectId");
  exportFunction<addTrackerStacks>(exports, "addTrackerStacks");
}

}  // namespace heapline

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

// (id) The string that the latest capture gave that id, or undefined. Walks the heap.
Napi::Value stringWithId(const Call& call) {
  const v8::Local<v8::Value> value =
      v8::Isolate::GetCurrent()->GetHeapProfiler()->FindObjectById(countArgument(call, 0));
  if (value.IsEmpty() || !value->IsString()) return {};
  return {call.Env(), std::bit_cast<napi_value>(value)};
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
  exportFunction<stringWithId>(exports, "stringWithId");
  exportFunction<addTrackerStacks>(exports, "addTrackerStacks");
}

}  // namespace heapline

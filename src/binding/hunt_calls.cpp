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

// V8 numbers its scripts, so a new one's number tells how many this thread has compiled.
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

}  // namespace

void exportHunts(Napi::Object exports) {
  exportFunction<tryBeginHunt>(exports, "tryBeginHunt");
  exportFunction<endHunt>(exports, "endHunt");
  exportFunction<objectId>(exports, "objectId");
  exportFunction<stringWithId>(exports, "stringWithId");
  exportFunction<countScripts>(exports, "countScripts");
  exportFunction<addTrackerStacks>(exports, "addTrackerStacks");
}

}  // namespace heapline

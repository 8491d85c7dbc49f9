// Collections, malloc's figures, the clock and the loop.
#include "binding/calls.h"
#include "binding/job.h"
#include "binding/row_json.h"
#include "capture/isolate/isolate_state.h"
#include "capture/recorders/memory.h"
#include "core/system/process_memory.h"

namespace heapline {
namespace {

// (onlyReads?)
template <Memory (*Collector)(v8::Isolate*)>
Napi::Value collect(const Call& call) {
  const Memory memory = (call[0].ToBoolean() ? readMemory : Collector)(v8::Isolate::GetCurrent());
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("heapBytes", static_cast<double>(memory.heapBytes));
  result.Set("externalBytes", static_cast<double>(memory.externalBytes));
  result.Set("rssBytes", static_cast<double>(readRssBytes()));
  return result;
}

Napi::Value now(const Call& call) { return Napi::Number::New(call.Env(), nowMs()); }

// (ms, callback)
Napi::Value delay(const Call& call) {
  IsolateState& state = IsolateState::current();
  const auto callback =
      std::make_shared<Napi::FunctionReference>(Napi::Persistent(call[1].As<Napi::Function>()));
  const auto timer = std::make_shared<std::list<LoopTimer>::iterator>();
  *timer = state.delays.emplace(state.delays.end(), state.loop, LoopTimer::Hold::kKeepsProcessAlive,
                                [&state, callback, timer] {
                                  state.delays.erase(*timer);
                                  const Napi::Env env = callback->Env();
                                  const Napi::HandleScope scope(env);
                                  // The C call, because it reports a Worker that is being
                                  // terminated by a status, not a throw.
                                  napi_make_callback(env, nullptr, env.Global(), callback->Value(),
                                                     0, nullptr, nullptr);
                                });
  (*timer)->start(numberArgument(call, 0));
  return {};
}

Napi::Value setCommandLine(const Call& call) {
  FlagsOff::setCommandLine(textArgument(call, 0));
  return {};
}

std::string processMemoryJson(MallocReading how) {
  const ProcessMemory memory = readProcessMemory(how);
  const auto orNull = [](std::optional<uint64_t> bytes) { return bytes ? Json(*bytes) : Json(); };
  return dump({{"mallocUsedBytes", orNull(memory.mallocUsedBytes)},
               {"mallocFreeBytes", orNull(memory.mallocFreeBytes)},
               {"mappedFileBytes", orNull(memory.mappedFileBytes)}});
}

Napi::Value processMemory(const Call& call) {
  return Napi::String::New(call.Env(), processMemoryJson(MallocReading::kAtOnce));
}

// (progress, mayFork)
Napi::Value processMemoryLater(const Call& call) {
  const auto how = flagArgument(call, 1) ? MallocReading::kAside : MallocReading::kWithoutFork;
  return runJob(call[0], [how](Progress&) { return textResult(processMemoryJson(how)); });
}

}  // namespace

void exportMemory(Napi::Object exports) {
  exportFunction<collect<forceGC>>(exports, "forceGC");
  exportFunction<collect<collectToMeasure>>(exports, "collectToMeasure");
  exportFunction<collect<collectGently>>(exports, "collectGently");
  exportFunction<now>(exports, "now");
  exportFunction<delay>(exports, "delay");
  exportFunction<setCommandLine>(exports, "setCommandLine");
  exportFunction<processMemory>(exports, "processMemory");
  exportFunction<processMemoryLater>(exports, "processMemoryLater");
}

}  // namespace heapline

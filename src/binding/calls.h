// How JavaScript calls in. lib has checked every argument before it arrives here.
#pragma once

#include <napi.h>
#include <v8.h>

#include <bit>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "capture/recorders/tracker.h"
#include "capture/snapshots/snapshot_order.h"

namespace heapline {

using Call = Napi::CallbackInfo;

// An Error with a `code`, which lib rebuilds in its own realm.
Napi::Error toJsError(Napi::Env env, const std::exception_ptr& failure);

// node-addon-api aborts the process if it cannot report a failure, as when a vm script's timeout
// hits a call that attaching has made. On Linux, binding.gyp has it throw this instead.
struct CannotReport {};

template <Napi::Value (*function)(const Call&)>
void exportFunction(Napi::Object exports, const char* name) {
  const auto guarded = [](const Call& call) -> Napi::Value {
    try {
      return function(call);
    } catch (const CannotReport&) {
      return {};
    } catch (const Napi::Error&) {
      if (v8::Isolate::GetCurrent()->IsExecutionTerminating()) return {};
      throw;
    } catch (...) {
      throw toJsError(call.Env(), std::current_exception());
    }
  };
  exports.Set(name, Napi::Function::New(exports.Env(), guarded, name));
}

inline std::string textArgument(const Call& call, size_t at) { return call[at].As<Napi::String>(); }
inline double numberArgument(const Call& call, size_t at) { return call[at].As<Napi::Number>(); }
inline uint32_t countArgument(const Call& call, size_t at) { return call[at].As<Napi::Number>(); }
inline bool flagArgument(const Call& call, size_t at) { return call[at].As<Napi::Boolean>(); }

std::vector<std::string> textsOf(Napi::Value array);

// The `{ file, gzip, knownCode? }` that lib passes.
Destination destinationArgument(const Call& call, size_t at);
// Null unless the object has `knownCode`.
std::shared_ptr<const KnownCode> knownCodeOf(Napi::Object object);

// `{ forks, engine?, keepIds?, force?, strings?, maxPauseMs?, memoryLimitBytes?, knownObjects? }`
SnapshotOptions snapshotOptionsOf(Napi::Object given);

// `stacks`, which is a boolean or 'sampled'.
Tracker::Stacks stacksOf(Napi::Object given);

// In Node, a napi_value has the same bits as the v8::Local that it stands for.
inline v8::Local<v8::Value> asV8(napi_value value) {
  return std::bit_cast<v8::Local<v8::Value>>(value);
}

// Wraps a native object for JavaScript to hold. The object is destroyed once the handle has been
// collected or closed, and no work in progress is using it.
template <typename T>
Napi::Value makeHandle(Napi::Env env, std::shared_ptr<T> object) {
  return Napi::External<std::shared_ptr<T>>::New(
      env, new std::shared_ptr<T>(std::move(object)),
      [](Napi::Env, std::shared_ptr<T>* held) { delete held; });
}

template <typename T>
std::shared_ptr<T>& handleValue(Napi::Value value) {
  return *value.As<Napi::External<std::shared_ptr<T>>>().Data();
}

void exportMemory(Napi::Object exports);
void exportRecorders(Napi::Object exports);
void exportProduction(Napi::Object exports);
void exportWatch(Napi::Object exports);
void exportPeaks(Napi::Object exports);
void exportHunts(Napi::Object exports);
void exportHeaps(Napi::Object exports);
void exportWords(Napi::Object exports);

}  // namespace heapline

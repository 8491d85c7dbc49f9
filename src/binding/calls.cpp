#include "binding/calls.h"

#include "capture/isolate/isolate_state.h"
#include "capture/snapshots/known_objects.h"
#include "core/base/error.h"

#ifdef napi_fatal_error
extern "C" void napi_fatal_error(const char*, size_t, const char*, size_t) {
  throw heapline::CannotReport();
}
#endif

namespace heapline {

Napi::Error toJsError(Napi::Env env, const std::exception_ptr& failure) {
  const auto make = [&](const std::string& code, const std::string& message) {
    Napi::Error error = Napi::Error::New(env, message);
    error.Set("code", "ERR_HEAPLINE_" + code);
    return error;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return make(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return make("OUT_OF_MEMORY",
                "The system refused more memory. Close other heaps, or use a machine with more.");
  } catch (const std::exception& error) {
    return make("INTERNAL", std::string("heapline failed unexpectedly (") + error.what() +
                                "). Please report this.");
  }
}

Destination destinationArgument(const Call& call, size_t at) {
  const auto output = call[at].As<Napi::Object>();
  return {output.Get("file").As<Napi::String>(), output.Get("gzip").ToBoolean(),
          knownCodeOf(output)};
}

std::vector<std::string> textsOf(Napi::Value array) {
  std::vector<std::string> texts;
  const auto items = array.As<Napi::Array>();
  for (uint32_t at = 0; at < items.Length(); at++) texts.push_back(items.Get(at).ToString());
  return texts;
}

std::shared_ptr<const KnownCode> knownCodeOf(Napi::Object object) {
  if (!object.Get("knownCode").IsObject()) return nullptr;
  return std::make_shared<KnownCode>(
      KnownCode{textsOf(object.Get("knownCode").As<Napi::Object>().Get("scripts"))});
}

Tracker::Stacks stacksOf(Napi::Object given) {
  const Napi::Value stacks = given.Get("stacks");
  if (stacks.IsString()) return Tracker::Stacks::kSampled;
  return stacks.ToBoolean() ? Tracker::Stacks::kAll : Tracker::Stacks::kNone;
}

SnapshotOptions snapshotOptionsOf(Napi::Object given) {
  SnapshotOptions options;
  options.forks = given.Get("forks").ToBoolean();
  options.mayStop = given.Get("mayStop").ToBoolean();
  options.keepIds = given.Get("keepIds").ToBoolean();
  options.force = given.Get("force").ToBoolean();
  options.strings = given.Get("strings").ToBoolean();
  if (const auto engine = given.Get("engine"); engine.IsString())
    options.engine = engine.As<Napi::String>();
  if (const auto why = given.Get("whyUnproven"); why.IsString())
    options.whyUnproven = why.As<Napi::String>();
  if (const auto pause = given.Get("maxPauseMs"); pause.IsNumber())
    options.maxPauseMs = pause.As<Napi::Number>();
  if (const auto limit = given.Get("memoryLimitBytes"); limit.IsNumber())
    options.memoryLimitBytes = limit.As<Napi::Number>().Int64Value();
  if (const auto known = given.Get("knownObjects"); known.IsArray())
    options.knownObjects =
        KnownObjects::hold(IsolateState::current().mailbox, asV8(known).As<v8::Array>());
  return options;
}

}  // namespace heapline

#include "binding/calls.h"

#include "core/base/error.h"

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

std::shared_ptr<const KnownCode> knownCodeOf(Napi::Object object) {
  if (!object.Get("knownCode").IsObject()) return nullptr;
  const auto given = object.Get("knownCode").As<Napi::Object>();
  auto code = std::make_shared<KnownCode>();
  code->source = given.Get("source").As<Napi::String>();
  const auto scripts = given.Get("scripts").As<Napi::Array>();
  for (uint32_t at = 0; at < scripts.Length(); at++)
    code->scripts.push_back(scripts.Get(at).As<Napi::String>());
  return code;
}

}  // namespace heapline

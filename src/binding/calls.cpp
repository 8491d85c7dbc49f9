#include "binding/calls.h"

#include "capture/gzip.h"
#include "core/base/error.h"
#include "core/format/output_file.h"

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

std::unique_ptr<ByteSink> outputArgument(const Call& call, size_t at) {
  const auto output = call[at].As<Napi::Object>();
  auto file = std::make_unique<OutputFile>(output.Get("file").As<Napi::String>());
  if (output.Get("gzip").ToBoolean()) return gzipInto(std::move(file));
  return file;
}

}  // namespace heapline

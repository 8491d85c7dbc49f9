// The addon's entry. It calls V8 directly, which ties a binary to one Node major and one layout of
// V8's objects, although Node would load it anywhere. So nothing here touches V8, and a binary in
// the wrong Node exports only what it was built for.
#include <napi.h>
#include <node_version.h>

#include "binding/calls.h"

namespace {

#ifdef V8_COMPRESS_POINTERS
constexpr bool kCompressesPointers = true;
#else
constexpr bool kCompressesPointers = false;
#endif

bool nodeCompressesPointers(Napi::Env env) {
  Napi::Value value = env.Global();
  for (const char* name : {"process", "config", "variables", "v8_enable_pointer_compression"})
    value = value.IsObject() ? value.As<Napi::Object>().Get(name) : env.Undefined();
  return value.ToBoolean();
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  // Node refuses this call in a Worker that is being terminated. lib/attach/thread-visit.js knows
  // such a Worker by the missing property.
  if (napi_set_named_property(env, exports, "abi", Napi::Number::New(env, NODE_MODULE_VERSION)) !=
      napi_ok)
    return exports;
  exports.Set("nodeMajor", NODE_MAJOR_VERSION);
  exports.Set("compressesPointers", kCompressesPointers);
  if (Napi::VersionManagement::GetNodeVersion(env)->major != NODE_MAJOR_VERSION ||
      nodeCompressesPointers(env) != kCompressesPointers)
    return exports;
  heapline::exportMemory(exports);
  heapline::exportRecorders(exports);
  heapline::exportProduction(exports);
  heapline::exportHunts(exports);
  heapline::exportWatch(exports);
  heapline::exportHeaps(exports);
  heapline::exportWords(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(heapline, initialize)

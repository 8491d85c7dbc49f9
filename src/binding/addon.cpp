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

// musl gives a thread 128 KB of stack, where other systems give at least 512.
void allowUsualStacks() {
#if defined(__linux__) && !defined(__GLIBC__)
  constexpr size_t kStackBytes = size_t{1} << 20U;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);  // It never lowers the size.
#endif
}

void exportAll(Napi::Env env, Napi::Object exports) {
  exports.Set("nodeMajor", NODE_MAJOR_VERSION);
  exports.Set("compressesPointers", kCompressesPointers);
  if (Napi::VersionManagement::GetNodeVersion(env)->major != NODE_MAJOR_VERSION ||
      nodeCompressesPointers(env) != kCompressesPointers)
    return;
  allowUsualStacks();
  heapline::exportMemory(exports);
  heapline::exportRecorders(exports);
  heapline::exportProduction(exports);
  heapline::exportHunts(exports);
  heapline::exportWatch(exports);
  heapline::exportPeaks(exports);
  heapline::exportHeaps(exports);
  heapline::exportWords(exports);
}

// Any of these calls fails in a thread that is being terminated. lib/attach/inside.js knows such a
// thread by the missing `abi`.
Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  try {
    exportAll(env, exports);
    exports.Set("abi", NODE_MODULE_VERSION);
  } catch (...) {
    return exports;
  }
  return exports;
}

}  // namespace

NODE_API_MODULE(heapline, initialize)

// The addon's entry. It calls V8 directly, which ties a binary to one Node major although Node
// would load it anywhere. So nothing here touches V8, and a binary in the wrong Node exports only
// what it was built for.
#include <napi.h>
#include <node_version.h>

#include <string>

#include "binding/calls.h"

namespace {

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports.Set("abi", NODE_MODULE_VERSION);
  exports.Set("nodeMajor", NODE_MAJOR_VERSION);
  if (Napi::VersionManagement::GetNodeVersion(env)->major != NODE_MAJOR_VERSION) return exports;
  heapline::exportMemory(exports);
  heapline::exportRecorders(exports);
  heapline::exportProduction(exports);
  heapline::exportHunts(exports);
  heapline::exportWatch(exports);
  heapline::exportHeaps(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(heapline, initialize)

// What differs in V8's public interface between Node 20 and 26. To support another Node major,
// start here. What differs in V8's memory is in walker/layout/layouts.h.
#pragma once

#include <v8-platform.h>
#include <v8-profiler.h>
#include <v8.h>

#include <memory>
#include <string>
#include <vector>

namespace heapline::compat {

// The collections that stop the program. The minor mark-sweep has changed its name, so it is
// selected by leaving the other kinds out.
constexpr auto kCollections = static_cast<v8::GCType>(
    v8::kGCTypeAll & ~(v8::kGCTypeIncrementalMarking | v8::kGCTypeProcessWeakCallbacks));

// The flags, on by default, under which V8 inlines functions. An inlined function is missing from
// allocation stacks.
inline std::vector<std::string> inliningFlags() {
#if V8_MAJOR_VERSION >= 12
  return {"turbo-inlining", "maglev-inlining"};
#else
  return {"turbo-inlining"};
#endif
}

inline void postTask(v8::Platform& platform, std::unique_ptr<v8::Task> task) {
#if V8_MAJOR_VERSION >= 13
  platform.PostTaskOnWorkerThread(v8::TaskPriority::kUserVisible, std::move(task));
#else
  platform.CallOnWorkerThread(std::move(task));
#endif
}

// Node 26.10 took a field out of HeapSnapshotOptions, and kept its ABI's number. This overload is
// the same on both sides of that.
inline const v8::HeapSnapshot* takeSnapshot(v8::HeapProfiler& profiler) {
#if V8_MAJOR_VERSION >= 14
  return profiler.TakeHeapSnapshot(nullptr,
                                   static_cast<v8::HeapProfiler::ContextNameResolver*>(nullptr));
#else
  return profiler.TakeHeapSnapshot();
#endif
}

using Objects = std::vector<v8::Global<v8::Object>>;

// A release's binaries for musl have Clang's C++ library, and Node has GCC's. Their vectors are
// alike, and only the symbol differs. No other function that we call has such a type in its name.
#if defined(__linux__) && defined(_LIBCPP_VERSION)
void queryObjects(v8::HeapProfiler*, v8::Local<v8::Context>, v8::QueryObjectPredicate*, Objects*) asm(
    "_ZN2v812HeapProfiler12QueryObjectsENS_5LocalINS_7ContextEEEPNS_"
    "20QueryObjectPredicateEPSt6vectorINS_6GlobalINS_6ObjectEEESaIS9_EE");
#else
inline void queryObjects(v8::HeapProfiler* profiler, v8::Local<v8::Context> context,
                         v8::QueryObjectPredicate* predicate, Objects* found) {
  profiler->QueryObjects(context, predicate, found);
}
#endif

}  // namespace heapline::compat

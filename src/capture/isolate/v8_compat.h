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

}  // namespace heapline::compat

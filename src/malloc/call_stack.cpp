#include "malloc/call_stack.h"

#include <pthread.h>
#include <unwind.h>
#ifdef HEAPLINE_LLVM_UNWINDER
#include <libunwind.h>
#include <link.h>
#endif

#include <algorithm>
#include <optional>

namespace heapline::native {
namespace {

constexpr int kMaxUnwound = 256;
#ifdef __aarch64__
constexpr int kFramePointerRegister = 29;
#else
constexpr int kFramePointerRegister = 6;
#endif
constexpr Address kWord = sizeof(Address);
// What V8 puts in place of a context where C++ has called into JavaScript, plainly or with `new`.
constexpr std::array<Address, 2> kEntryMarkers = {2, 4};

std::optional<pthread_key_t> currentKey;

Address load(Address address) {
  return *reinterpret_cast<const Address*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool isTagged(Address word) { return word % kWord == 1; }

bool isGenerated(const JavaScriptThread& thread, Address code) {
  return std::ranges::any_of(thread.generatedCode,
                             [&](AddressRange range) { return range.contains(code); });
}

}  // namespace

void JavaScriptThread::prepare() {
  if (pthread_key_t key = 0; pthread_key_create(&key, nullptr) == 0) currentKey = key;
}

void JavaScriptThread::setCurrent(const JavaScriptThread* thread) {
  if (currentKey) pthread_setspecific(*currentKey, thread);
}

const JavaScriptThread* JavaScriptThread::current() {
  return currentKey ? static_cast<const JavaScriptThread*>(pthread_getspecific(*currentKey))
                    : nullptr;
}

struct CallStack::Unwinding {
  CallStack& stack;
  Address caller;
  AddressRange ownCode;
  int frames = 0;

  // Generated code has no tables for the unwinder, so its first frame is the last one seen here.
  _Unwind_Reason_Code visit(_Unwind_Context* context) {
    const Address code = _Unwind_GetIP(context);
    if (code == 0 || ++frames > kMaxUnwound) return _URC_END_OF_STACK;
    if (stack.depth_ == 0 && code != caller) return _URC_NO_REASON;
    if (ownCode.contains(code)) {
      stack.isFromHeapline_ = true;
      return _URC_END_OF_STACK;
    }
    const JavaScriptThread* thread = JavaScriptThread::current();
    if (thread != nullptr && isGenerated(*thread, code)) {
      if (!thread->isCollecting)
        stack.readGeneratedFrames(*thread, code, _Unwind_GetGR(context, kFramePointerRegister),
                                  _Unwind_GetCFA(context));
      return _URC_END_OF_STACK;
    }
    if (stack.depth_ < stack.calls_.size()) stack.calls_[stack.depth_++] = code;
    return _URC_NO_REASON;
  }
};

CallStack::CallStack(const void* caller, AddressRange ownCode) {
  Unwinding unwinding{*this, reinterpret_cast<Address>(caller), ownCode};
#ifdef HEAPLINE_LLVM_UNWINDER
  // LLVM's _Unwind_Backtrace reaches a frame that has no tables, and does not show it.
  unw_context_t registers;
  unw_cursor_t cursor;
  unw_getcontext(&registers);
  unw_init_local(&cursor, &registers);
  for (int step = 1; step > 0;) {
    step = unw_step(&cursor);
    if (step < 0 || unwinding.visit(reinterpret_cast<_Unwind_Context*>(&cursor)) != _URC_NO_REASON)
      break;
  }
#else
  _Unwind_Backtrace([](_Unwind_Context* context,
                       void* self) { return static_cast<Unwinding*>(self)->visit(context); },
                    &unwinding);
#endif
}

#ifdef HEAPLINE_LLVM_UNWINDER
// The start of LLVM's dl_iterate_cb_data, and of its UnwindInfoSections.
struct TableSearch {
  void* addressSpace;
  struct {
    Address module, codeBytes, tables, tableBytes;
  } * found;
};

// For code that has no entry in a module's index, such as V8's built-ins, LLVM's unwinder reads all
// of the module's tables, which in Node takes a millisecond. So the linker sends its search for the
// module here, which leaves it only the index. The build renames our own calls, so that they go
// straight to the real function.
extern "C" int __wrap_dl_iterate_phdr(int (*visit)(dl_phdr_info*, size_t, void*),
                                      TableSearch* search) {
  const int isFound = dl_iterate_phdr(visit, search);
  if (isFound != 0 && search->found->tableBytes == SIZE_MAX) search->found->tableBytes = 0;
  return isFound;
}
#endif

// In each of V8's frames, the frame pointer points at the caller's frame pointer. Below that are a
// context and then the function, or else a marker of the frame's type. Only words of this thread's
// own stack are read.
void CallStack::readGeneratedFrames(const JavaScriptThread& thread, Address code, Address frame,
                                    Address lowest) {
  if (lowest < thread.stack.start) return;  // A coroutine's stack, whose end is unknown.
  while (functionCount_ < functions_.size() && frame >= lowest + 2 * kWord &&
         frame < thread.stack.end - 2 * kWord && frame % kWord == 0) {
    const Address context = load(frame - kWord);
    const Address function = load(frame - 2 * kWord);
    if (std::ranges::count(kEntryMarkers, context) > 0) return;
    if (isGenerated(thread, code) && isTagged(context) && isTagged(function))
      functions_[functionCount_++] = function;
    code = withoutSignature(load(frame + kWord));
    lowest = frame;
    frame = load(frame);
  }
}

}  // namespace heapline::native

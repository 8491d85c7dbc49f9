#include "capture/proven_platform.h"

#ifdef HEAPLINE_SAMPLES_NATIVE
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "capture/isolate/isolate_state.h"
#include "capture/recorders/native_callers.h"
#include "capture/snapshots/generated_code.h"
#include "core/system/host.h"
#include "malloc/profiler.h"
#include "malloc/sampling.h"

namespace heapline {
namespace {

thread_local std::weak_ptr<NativeCallers> own;

// The map of the object at a tagged address, or 0 if no object can be there. The system call tests
// whether the address can be read: the kernel copies the set of signals from it before it rejects
// the invalid first argument, so EFAULT means that it cannot. Every sandbox allows this call.
Address mapOf(Address object) {
  if (object % sizeof(Address) != 1 || object == 1) return 0;
  const auto* start = reinterpret_cast<const Address*>(object - 1);  // NOLINT(performance-*)
  syscall(SYS_rt_sigprocmask, -1, start, nullptr, sizeof(Address));
  return errno == EFAULT ? 0 : *start;
}

// A few kinds of frame, such as a regular expression's, have other things where a function would
// be.
v8::Global<v8::Function> functionAt(v8::Isolate* isolate, Address object) {
  const Address mapOfMaps = mapOf(mapOf(object));
  if (mapOfMaps == 0 || mapOf(mapOfMaps) == 0 || mapOf(mapOf(mapOfMaps)) != mapOf(mapOfMaps))
    return {};
  const auto value = std::bit_cast<v8::Local<v8::Value>>(&object);
  return value->IsFunction() ? v8::Global<v8::Function>(isolate, value.As<v8::Function>())
                             : v8::Global<v8::Function>();
}

// Names the function as V8's own sampler does, so that the frames of both can be merged.
Frame frameOf(v8::Isolate* isolate, v8::Local<v8::Function> function) {
  const auto text = [&](v8::Local<v8::Value> value) {
    return !value.IsEmpty() && value->IsString()
               ? std::string(*v8::String::Utf8Value(isolate, value))
               : std::string();
  };
  Frame frame{text(function->GetName()), text(function->GetScriptOrigin().ResourceName()),
              static_cast<uint32_t>(function->GetScriptLineNumber() + 1),
              static_cast<uint32_t>(function->GetScriptColumnNumber() + 1)};
  if (frame.functionName.empty()) frame.functionName = text(function->GetInferredName());
  return frame;
}

}  // namespace

std::shared_ptr<NativeCallers> NativeCallers::ofThisThread() {
  std::shared_ptr<NativeCallers> callers = own.lock();
  const IsolateState& state = IsolateState::current();
  if (!callers) own = callers = std::make_shared<NativeCallers>(state.isolate, state.mailbox);
  return callers;
}

NativeCallers::NativeCallers(v8::Isolate* isolate, std::shared_ptr<Mailbox> mailbox)
    : isolate_(isolate),
      mailbox_(std::move(mailbox)),
      thread_{findGeneratedCode(isolate), findStack()} {
  isolate_->AddGCPrologueCallback(beforeCollection, this, compat::kCollections);
  isolate_->AddGCEpilogueCallback(afterCollection, this, compat::kCollections);
  native::JavaScriptThread::setCurrent(&thread_);
}

NativeCallers::~NativeCallers() {
  native::JavaScriptThread::setCurrent(nullptr);
  isolate_->RemoveGCPrologueCallback(beforeCollection, this);
  isolate_->RemoveGCEpilogueCallback(afterCollection, this);
  native::withTable([&](native::SampleTable& table) { table.takeUnnamed(&thread_); });
}

void NativeCallers::beforeCollection(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  auto& callers = *static_cast<NativeCallers*>(self);
  callers.thread_.isCollecting = true;
  const bool isAnnounced = !callers.held_.empty();
  callers.hold();
  if (isAnnounced || callers.held_.empty()) return;
  callers.mailbox_->postLater([] {
    if (const auto stillThere = own.lock()) stillThere->name();
  });
}

void NativeCallers::afterCollection(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  static_cast<NativeCallers*>(self)->thread_.isCollecting = false;
}

void NativeCallers::hold() {
  const native::TimeSpent time;
  Held held;
  native::withTable(
      [&](native::SampleTable& table) { held.samples = table.takeUnnamed(&thread_); });
  for (const auto& [key, sample] : held.samples) {
    for (const Address function : sample.functions) {
      if (!held.functions.contains(function))
        held.functions[function] = functionAt(isolate_, function);
    }
  }
  if (!held.samples.empty()) held_.push_back(std::move(held));
}

void NativeCallers::nameAll(Held& held) {
  std::unordered_map<Address, uint32_t> numbers;
  for (const auto& [address, function] : held.functions) {
    const v8::HandleScope scope(isolate_);
    if (!function.IsEmpty())
      numbers[address] = native::numberOfFunction(frameOf(isolate_, function.Get(isolate_)));
  }
  native::withTable([&](native::SampleTable& table) {
    for (const auto& [key, taken] : held.samples) {
      native::Sample* sample = table.find(key, taken.ordinal);
      for (const Address function : taken.functions) {
        if (sample != nullptr && numbers.contains(function))
          sample->functions.push_back(numbers[function]);
      }
    }
  });
}

void NativeCallers::name() {
  hold();
  const native::TimeSpent time;
  // Naming allocates, so a collection may add to the member meanwhile.
  for (Held& held : std::exchange(held_, {})) nameAll(held);
}

}  // namespace heapline

#endif

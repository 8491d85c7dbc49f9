#include "capture/isolate/isolate_state.h"

#include <node.h>

namespace heapline {
namespace {

// Node unloads a Worker's addons soon after its cleanup hooks, but libuv calls the close callbacks
// of our handles only in the loop's next turn. So the hook is asynchronous: it closes one last
// handle after all the others, and ends in that handle's callback.
struct Owner {
  std::optional<IsolateState> state;
  node::AsyncCleanupHookHandle hook;
  uv_timer_t lastHandle{};
  void (*done)(void*) = nullptr;
  void* doneArgument = nullptr;
};

thread_local Owner* owner = nullptr;

void cleanUp(void* argument, void (*done)(void*), void* doneArgument) {
  auto* ending = static_cast<Owner*>(argument);
  uv_timer_init(ending->state->loop, &ending->lastHandle);
  ending->state.reset();
  owner = nullptr;
  ending->done = done;
  ending->doneArgument = doneArgument;
  ending->lastHandle.data = ending;
  uv_close(reinterpret_cast<uv_handle_t*>(&ending->lastHandle), [](uv_handle_t* handle) {
    const std::unique_ptr<Owner> ended(static_cast<Owner*>(handle->data));
    ended->done(ended->doneArgument);
  });
}

}  // namespace

IsolateState::IsolateState(v8::Isolate* ownIsolate)
    : isolate(ownIsolate),
      loop(node::GetCurrentEventLoop(isolate)),
      platform(
          node::GetMultiIsolatePlatform(node::GetCurrentEnvironment(isolate->GetCurrentContext()))),
      mailbox(std::make_shared<Mailbox>(isolate, loop)),
      ids(isolate) {}

uint32_t IsolateState::startSampler(const Sampler::Options& options) {
  if (watch) watch->giveWay();
  if (followed) followed->giveWay();
  return sampler.start(isolate, options);
}

IsolateState& IsolateState::current() {
  if (owner == nullptr) {
    v8::Isolate* isolate = v8::Isolate::GetCurrent();
    owner = new Owner();
    owner->state.emplace(isolate);
    owner->hook = node::AddEnvironmentCleanupHook(isolate, cleanUp, owner);
  }
  return *owner->state;
}

}  // namespace heapline

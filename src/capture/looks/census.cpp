#include "capture/looks/census.h"

#include <bit>

#include "capture/isolate/isolate_state.h"
#include "capture/snapshots/snapshot_job.h"
#include "core/system/shared_memory.h"

namespace heapline {
namespace {

using walker::load;
using walker::Word;

// A v8::Local is the address of a slot, and the slot holds the object's tagged address.
Word wordOf(v8::Local<v8::Value> handle) { return load(std::bit_cast<Address>(handle)); }

}  // namespace

void Censuses::take(SnapshotOrder order, v8::Local<v8::Value> start,
                    const AllocationProfile& profile) {
  IsolateState& state = IsolateState::current();
  std::erase_if(handles_, [](const auto& entry) { return entry.second.IsEmpty(); });
  std::vector<walker::NamedObject> named;
  named.reserve(handles_.size());
  for (const auto& [id, handle] : handles_) {
    const v8::HandleScope scope(state.isolate);
    named.push_back({wordOf(handle.Get(state.isolate)), id});
  }
  const SharedMemory memory(sizeof(walker::CensusReturn));
  auto& returned = *static_cast<walker::CensusReturn*>(memory.data());
  const walker::CensusOrder census{start->IsObject() ? wordOf(start) : 0, named, nextId_, profile,
                                   &returned};
  order.census = &census;
  makeSnapshotJob(state.mailbox, std::move(order))();

  nextId_ = returned.nextId;
  for (const walker::NamedObject& one : std::span(returned.objects.data(), returned.count)) {
    v8::Global<v8::Value>& handle = handles_[one.id];
    handle.Reset(state.isolate, std::bit_cast<v8::Local<v8::Value>>(&one.object));
    handle.SetWeak();
  }
}

v8::Local<v8::Value> Censuses::objectWithId(ObjectId id) const {
  const auto found = handles_.find(id);
  if (found == handles_.end()) return {};
  return found->second.Get(v8::Isolate::GetCurrent());
}

ObjectId Censuses::idOf(v8::Local<v8::Value> object) const {
  for (const auto& [id, handle] : handles_) {
    if (handle == object) return id;
  }
  return 0;
}

}  // namespace heapline

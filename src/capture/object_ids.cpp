#include "capture/object_ids.h"

#include "capture/memory.h"
#include "core/base/unique_name.h"

namespace heapline {

ObjectIds::Lease::Lease(ObjectIds& ids) : ids_(ids) {
  ids_.epoch();
  ids_.leases_++;
}

ObjectIds::Lease::~Lease() {
  if (--ids_.leases_ == 0) ids_.clear();
}

v8::SnapshotObjectId ObjectIds::currentWitnessId() const {
  const v8::HandleScope scope(isolate_);
  return isolate_->GetHeapProfiler()->GetObjectId(witness_.Get(isolate_));
}

const std::string& ObjectIds::epoch() {
  if (witness_.IsEmpty() || (witnessId_ != 0 && currentWitnessId() != witnessId_)) {
    renameEpoch();
    witnessId_ = 0;
  }
  if (witness_.IsEmpty()) {
    const v8::HandleScope scope(isolate_);
    witness_.Reset(isolate_, v8::Object::New(isolate_));
  }
  return epoch_;
}

void ObjectIds::renameEpoch() { epoch_ = uniqueName(); }

void ObjectIds::assign() {
  const OwnCollections own;
  epoch();
  isolate_->GetHeapProfiler()->StartTrackingHeapObjects(false);
  noteAssigned();
  tracing_ = true;  // For all we know, until a snapshot tells.
}

void ObjectIds::noteAssigned() { witnessId_ = currentWitnessId(); }

void ObjectIds::clear() {
  // A lease that saw no ids assigned has nothing to undo, and has not learnt whether V8 is tracing.
  if (tracing_ || witnessId_ == 0) return;
  isolate_->GetHeapProfiler()->ClearObjectIds();
  witness_.Reset();
}

}  // namespace heapline
